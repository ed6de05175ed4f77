// Works out which of the posts after the reader's place they have had on screen.

import { wasUnattended } from "./address.js";
import { $ } from "../shared/dom.js";
import { onScroll, view } from "./scroll.js";
import { idOf, inOrder } from "./transcript.js";

// A page that nobody has touched for this long may have nobody before it.
const MAX_IDLE_MS = 3 * 60_000;
// A quick flick moves more than a screen between two frames. A longer leap than this is skipping, not reading.
const MAX_STEP_SCREENS = 2;

const { member } = $("#transcript").dataset;
// For each post after the reader's place, by id: whether its top and its bottom have been on screen.
const edges = new Map();
const listeners = [];
let lastTouched = wasUnattended ? 0 : Date.now();

export const isOwn = (article) => article.dataset.member === member;
const isShut = (article) => Boolean(article.closest(".talk:not([open])"));
const isSeen = (article) => isOwn(article) || edges.get(idOf(article)).every(Boolean);
const pending = () => inOrder().filter((article) => edges.has(idOf(article)));

export const seen = () => pending().filter(isSeen);
export const unseen = () => pending().filter((article) => !isSeen(article));
export const unread = () => pending().filter((article) => !isOwn(article));

/** Whether a post has been left above the screen. */
export function isAbove(article) {
  const box = (isShut(article) ? article.closest(".talk") : article).getBoundingClientRect();
  return box.top < view().top - 1 && !(edges.get(idOf(article))?.[0] && box.bottom > view().top);
}

export function isWatching() {
  return !document.hidden && Date.now() - lastTouched < MAX_IDLE_MS && !$("dialog[open], :popover-open");
}

/** Calls `listener` after each look at the screen. */
export const onLook = (listener) => listeners.push(listener);

/** Says that a post lies after the reader's place. */
export function track(id) {
  if (!edges.has(id)) edges.set(id, [false, false]);
}

export function forget(id) {
  edges.delete(id);
}

/** Notes what is on screen, and what passed over it as the reader scrolled down by `step`. */
export function look(step = 0) {
  if (isWatching()) {
    const { top, bottom, height } = view();
    const from = step > height && step <= MAX_STEP_SCREENS * height ? bottom - step : top;
    const shows = (y) => y >= from - 1 && y <= bottom + 1;
    for (const article of unseen().filter((each) => !isShut(each))) {
      const box = article.getBoundingClientRect();
      const [topSeen, bottomSeen] = edges.get(idOf(article));
      edges.set(idOf(article), [topSeen || shows(box.top), bottomSeen || shows(box.bottom)]);
    }
  }
  for (const listener of listeners) listener();
}

function touched() {
  const wasIdle = Date.now() - lastTouched >= MAX_IDLE_MS;
  lastTouched = Date.now();
  if (wasIdle) look();
}

onScroll((step) => {
  if (step) lastTouched = Date.now();
  // The composer scrolls by itself, to show who posted meanwhile.
  look(document.activeElement.closest("#composer") ? 0 : step);
});
for (const type of ["pointermove", "pointerdown", "keydown", "focusin"]) document.addEventListener(type, touched);
// A dialog, a sidebar or a fold uncovers posts without a scroll. These events do not bubble.
for (const type of ["close", "toggle"]) document.addEventListener(type, () => look(), true);
addEventListener("resize", () => look());
document.addEventListener("visibilitychange", () => {
  lastTouched = Date.now();
  look();
});
