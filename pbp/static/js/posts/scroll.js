// Scrolls a scene. Every move that a script makes goes through here, so that the reader's own can be told apart.

import { $, $$, on } from "../common/dom.js";

const scroller = $(".scroller");
const listeners = [];
let lastTop = scroller.scrollTop;

/** The part of the window that shows posts. */
export const viewport = () => scroller.getBoundingClientRect();

/** Calls `listener` after each scroll, with how far down the reader moved: 0 if a script did it. */
export const onScroll = (listener) => listeners.push(listener);

/** Whether the end of the page is in view, or nearly. */
export function atEnd() {
  return $("#end")?.getBoundingClientRect().top - viewport().bottom < 60;
}

function scrollBy(distance) {
  const before = scroller.scrollTop;
  scroller.scrollTop += distance;
  lastTop += scroller.scrollTop - before;
}

/** Scrolls to the end of the page. */
export function toEnd() {
  scrollBy(scroller.scrollHeight);
}

/** Brings something into view. `block` is as for `scrollIntoView`. */
export function jumpTo(target, block = "start") {
  const fold = target.closest(".talk");
  if (fold) fold.open = true;
  target.scrollIntoView({ block });
  lastTop = scroller.scrollTop;
}

/** Makes a change without moving what the reader is looking at. */
export function keepingScroll(change) {
  const { top } = viewport();
  const anchors = $$(".group")
    .map((group) => ({ group, box: group.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom > top);
  const moved = scroller.scrollTop - lastTop;
  const result = change();
  const anchor = anchors.find(({ group }) => group.isConnected);
  if (anchor) scrollBy(anchor.group.getBoundingClientRect().top - anchor.box.top);
  lastTop = scroller.scrollTop - moved;
  return result;
}

/** Scrolls to a post and highlights it for a moment. */
export function highlight(article) {
  $(".found")?.classList.remove("found");
  article.classList.add("found");
  jumpTo(article, "nearest");
  setTimeout(() => article.classList.remove("found"), 2500);
}

function scrolled() {
  const distance = Math.trunc(scroller.scrollTop - lastTop);
  lastTop = scroller.scrollTop;
  for (const listener of listeners) listener(distance);
}

scroller.addEventListener("scroll", scrolled, { passive: true });

// The scroller holds on to its end, so what unfolds would otherwise grow upwards, out from under the finger.
on("click", ".scroller summary", (event, summary) => {
  event.preventDefault();
  const before = summary.getBoundingClientRect().top;
  summary.parentElement.toggleAttribute("open");
  scrollBy(summary.getBoundingClientRect().top - before);
});
