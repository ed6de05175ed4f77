// Tells the server which posts the reader has seen, and offers the way back to those that they skipped.

import { hold, isHeld } from "./address.js";
import { $, on, toast } from "../shared/dom.js";
import { fetchJson } from "../shared/net.js";
import { jumpTo, steadily } from "./scroll.js";
import { forget, isAbove, look, onLook, seen, track, unread, unseen } from "./seen.js";
import { divide, dividerOf, idOf, inOrder } from "./transcript.js";

const PAUSE_MS = 700;
const MAX_SEEN = 1000;

const banner = $("#behind");
// How many unread posts come before those on the page.
let earlier = 0;
// The post that the reader jumped to. All that is unread before it counts as skipped.
let landing = null;
// The last report that the server took, and the one that is on its way.
let reported = "";
let reporting = Promise.resolve();
let timer = null;

export const hasSkipped = () => earlier > 0 || unseen().some(isAbove);

export function landedAt(id) {
  landing = id;
}

/** Takes in what a page from the server says of the reader's place. */
export function learn(page) {
  const { order, read } = $("#posts", page).dataset;
  const ids = order.split(" ").filter(Boolean);
  ids.slice(Number(read)).forEach(track);
  if (ids[0] === idOf(inOrder()[0])) earlier = Number($("#posts", page).dataset.earlier);
}

/** Takes in the server's answer, for the posts that were on the page when it was asked. */
function settle(ids, answer) {
  earlier = answer.earlier;
  const found = ids.indexOf(answer.first);
  const place = earlier ? 0 : found < 0 ? ids.length : found;
  ids.slice(0, place).forEach(forget);
  ids.slice(place).forEach(track);
}

async function report() {
  const ids = inOrder().map(idOf);
  const posts = seen().slice(0, MAX_SEEN).map(idOf);
  if (isHeld() || !posts.length || posts.join(" ") === reported) return;
  const answer = await fetchJson(`/p/${posts.at(-1)}/read`, { seen: posts.join(" "), top: ids[0] });
  if (!answer.ok) return;
  reported = posts.join(" ");
  settle(ids, answer);
  look();
}

function reportSoon() {
  timer ??= setTimeout(() => {
    timer = null;
    reporting = reporting.then(report);
  }, PAUSE_MS);
}

function countSkipped() {
  const jumpedOver = new Set(inOrder().slice(0, Math.max(inOrder().map(idOf).indexOf(landing), 0)));
  const missed = new Set(unseen().filter(isAbove));
  return earlier + unread().filter((article) => jumpedOver.has(article) || missed.has(article)).length;
}

function offer() {
  const label = isHeld() ? "Marked unread. Read on" : hasSkipped() ? `${countSkipped()} earlier unread` : "";
  const link = $("a", banner);
  if (label && link.textContent !== label) link.textContent = label;
  if (banner.hidden !== !label) steadily(() => (banner.hidden = !label));
}

async function markUnread(form) {
  const wasHeld = isHeld();
  hold(true);
  form.ariaBusy = "true";
  // A report that arrived after this would undo it.
  await reporting;
  const ids = inOrder().map(idOf);
  const answer = await fetchJson(form.action, { top: ids[0] ?? "" });
  $("#panel").close();
  if (!answer.ok) {
    hold(wasHeld);
    return toast(answer.message);
  }
  ids.forEach(forget);
  reported = "";
  settle(ids, answer);
  steadily(() => divide(earlier ? [] : unread()));
  look();
  $("a", banner).focus();
}

function readOn(event) {
  event.preventDefault();
  // What was on screen while the place was held is to be read again.
  for (const id of isHeld() ? unread().map(idOf) : []) {
    forget(id);
    track(id);
  }
  hold(false);
  const [first] = unseen();
  // Without the link's fragment, which at that very address would only scroll.
  if (earlier) return location.assign(`${location.pathname}?unread`);
  landing = null;
  if (first) {
    jumpTo(dividerOf(first) ?? first);
    $("header a", first).focus({ preventScroll: true });
  }
  look();
}

// The filters and a GM's look through a player's eyes have no banner, and move nobody's place.
if (banner) {
  onLook(offer);
  onLook(reportSoon);
  addEventListener("online", reportSoon);
  // Another device may have moved the place meanwhile, so the same report can get another answer.
  document.addEventListener("visibilitychange", () => (reported = ""));
  on("click", "#behind a", readOn);
  on("submit", "#behind form", () => hold(false));
  // Before the panel's own handler, which would only send the form.
  $("#panel").addEventListener("submit", (event) => {
    if (event.defaultPrevented || !event.target.matches("[action$='/unread']")) return;
    event.preventDefault();
    markUnread(event.target);
  });
}
