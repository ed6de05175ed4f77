import { reload, remember, rememberUnread } from "./address.js";
import { startComposer } from "./composer/composer.js";
import { $, $$, element, keepingFocus, on, toast } from "../shared/dom.js";
import { recount, redrawFrame } from "./frame.js";
import { hasSkipped, landedAt, learn } from "./marks.js";
import { markMentions } from "./mentions.js";
import { fetchPage, parse } from "../shared/net.js";
import { atEnd, jumpTo, onScroll, spotlight, steadily, toEnd, view } from "./scroll.js";
import { forget, isAbove, isOwn, isWatching, look, onLook, track, unread, unseen } from "./seen.js";
import { follow, news } from "./stream.js";
import { arrange, divide, dividerOf, extend, find, idOf, inOrder, place, remove, unfold } from "./transcript.js";

const SETTLE_MS = 300;

const root = $("#transcript");
const spoken = document.body.appendChild(element("p", { className: "unseen", id: "arrivals", ariaLive: "polite" }));

let hasScrolled = false;
let settling;

/** Whether the posts on screen are those that the scene's plain address would open at. */
function isAtPlace() {
  if (hasSkipped()) return false;
  const [next] = unseen();
  if (next) return next.getBoundingClientRect().top < view().bottom + 100;
  return atEnd() && !$("#later");
}

function rememberAddress() {
  // A link to a post stays as it is until the reader moves on from it.
  if (!hasScrolled && location.hash.startsWith("#p-")) return;
  const top = $$(".group > .post:first-child").find((post) => post.parentElement.getBoundingClientRect().bottom > view().top + 40);
  if (isAtPlace()) remember(null);
  else if (hasScrolled) remember(idOf(top));
}

function sceneChanged() {
  if (isAtPlace() && "marks" in root.dataset) rememberUnread();
  else rememberAddress();
  if (composer?.isBusy() || $("dialog[open]")) news("This scene has changed. Your draft is kept.", "Load it again");
  else reload({ unattended: !isWatching() });
}

/** A post's opening for a screen reader: its rolls in words, and its spoilers left shut. */
function aloud(article) {
  const prose = $(".prose", article).cloneNode(true);
  for (const dice of $$(".roll [aria-label]", prose)) dice.replaceWith(dice.ariaLabel);
  for (const spoiler of $$(".spoiler", prose)) spoiler.replaceWith("(spoiler)");
  return prose.textContent.slice(0, 200);
}

/** Draws changed posts, and returns those that others have just written. */
function redraw(posts, gone) {
  const written = [];
  gone.forEach(remove);
  for (const update of posts) {
    const article = $("article", parse(update.html));
    place(article, update);
    if (!update.is_new) continue;
    written.push(article);
    // A post that is approved or moved comes again, as a new one.
    forget(update.id);
    track(update.id);
  }
  arrange();
  [...written, ...unseen()].forEach(unfold);
  return written.filter((article) => !isOwn(article));
}

/** Goes to the end, but no further than keeps the first of these posts on screen. */
function followAsFarAs(articles) {
  toEnd();
  const passed = articles.find((article) => (dividerOf(article) ?? article).getBoundingClientRect().top < view().top);
  if (passed) jumpTo(dividerOf(passed) ?? passed);
}

function tellOf(article) {
  const speaker = $(".speaker", article).textContent;
  spoken.textContent = `${speaker} posted: ${aloud(article)}`;
  composer?.othersPosted(article);
  const box = article.getBoundingClientRect();
  if (!article.isConnected || box.bottom < view().top || box.top > view().bottom) toast(`${speaker} has posted.`);
}

/** `wasAway` says that the page has been hidden or cut off since it last caught up. */
function showPosts(posts, gone, wasAway) {
  const following = atEnd() && !$("#later");
  const watching = isWatching() && !wasAway;
  const ahead = unseen().filter((article) => !isAbove(article)).map(idOf);
  const arrivals = steadily(() => keepingFocus(() => redraw(posts, gone)));
  const shown = arrivals.filter((article) => article.isConnected);
  const waiting = [...ahead.map(find).filter(Boolean), ...shown];
  // One post that comes in before the reader's eyes needs no divider.
  const isPlain = following && watching && shown.length === 1 && shown[0].matches(".group > :first-child");
  if (shown.length && !isPlain) steadily(() => divide(waiting, { keep: !following && ahead.length > 0 }));
  // A reply far above is only offered to somebody who is reading, and not pulled before them.
  if (following) followAsFarAs(watching ? waiting.filter((article) => !isAbove(article)) : waiting);
  arrivals.forEach(tellOf);
  look();
}

// Whether the frame has changed, and the server has not yet answered with the new one.
let isFrameOld = false;

async function apply({ posts, gone, scene_changed }, wasAway) {
  const pins = () => $$("[data-pinned]").map((tag) => tag.closest(".post").id + tag.closest(".post").textContent).join();
  const held = () => $$(".for-gms").length;
  const [pinned, wereHeld] = [pins(), held()];
  if (posts.length || gone.length) showPosts(posts, gone, wasAway);
  if ($("#desk") && held() !== wereHeld) recount();
  if (!scene_changed && !isFrameOld && pins() === pinned) return;
  const shape = await redrawFrame();
  isFrameOld = shape === null;
  if (!isFrameOld && shape !== root.dataset.shape) sceneChanged();
}

const catchUp = follow(root, { apply, stale: sceneChanged });
const composer = startComposer({
  catchUp,
  async posted({ id, url }) {
    await catchUp();
    if (!find(id)) return location.assign(url);
    landedAt(id);
    jumpTo(find(id), "nearest");
    if (find(id).closest(".group") === $("#posts").lastElementChild && !find(id).closest(".talk")) toEnd();
    look();
  },
});

on("click", ".pager a[rel]", async (event, link) => {
  event.preventDefault();
  const pager = link.parentElement;
  const answer = await fetchPage(link.href).catch(() => null);
  if (!answer?.ok) return location.assign(link.href);
  if (!pager.isConnected) return;
  const posts = steadily(() => extend(answer.page, pager));
  learn(answer.page);
  steadily(() => {
    if ($("#unread", answer.page)) divide(unread(), { keep: true });
    unseen().forEach(unfold);
  });
  look();
  $("header a", posts.at(pager.id === "later" ? 0 : -1) ?? root)?.focus({ preventScroll: true });
});

on("click", "a.parent", (event, link) => {
  const parent = find(link.closest(".post").dataset.parent);
  if (!parent) return;
  event.preventDefault();
  spotlight(parent);
});

/** Scrolls to the post that the address names, or else to the first unread one. */
function land() {
  const asked = new URLSearchParams(location.search);
  const named = find(asked.get("at"));
  const [first] = unread();
  if (named) {
    landedAt(idOf(named));
    // A link's post stands a little way down. One that was remembered goes back to the top, where it was.
    jumpTo(location.hash ? named : named.closest(".group"));
  } else if (first && !["after", "before"].some((name) => asked.has(name)) && $("#posts").dataset.earlier === "0") {
    const isLatest = asked.get("show") === "all" && !asked.has("as");
    if (!isLatest) jumpTo(dividerOf(first) ?? (first === inOrder()[0] ? root : first));
  }
  look();
}

onScroll((step) => (hasScrolled ||= step !== 0));
onLook(() => {
  clearTimeout(settling);
  settling = setTimeout(rememberAddress, SETTLE_MS);
});
learn(document);
if ($("#unread")) divide(unread());
land();
// A font that comes late moves every line.
if (document.fonts.status === "loading") document.fonts.ready.then(() => hasScrolled || land());
markMentions(root);
