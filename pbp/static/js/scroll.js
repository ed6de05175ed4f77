// The reader's place in a scene.

import { $, $$, on } from "./dom.js";

const scroller = $(".scroller");

export function atEnd() {
  return $("#end")?.getBoundingClientRect().top - scroller.getBoundingClientRect().bottom < 60;
}

export function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
}

/** Makes a change without moving what the reader is looking at. */
export function steadily(change) {
  const top = scroller.getBoundingClientRect().top;
  const places = $$(".group")
    .map((group) => [group, group.getBoundingClientRect()])
    .filter(([, box]) => box.bottom > top);
  const result = change();
  const [anchor, before] = places.find(([group]) => group.isConnected) ?? [];
  if (anchor) scroller.scrollTop += anchor.getBoundingClientRect().top - before.top;
  return result;
}

export function spotlight(article) {
  $(".found")?.classList.remove("found");
  if (article.closest(".talk")) article.closest(".talk").open = true;
  article.classList.add("found");
  article.scrollIntoView({ block: "nearest" });
  setTimeout(() => article.classList.remove("found"), 2500);
}

// The scroller holds on to its end, so what unfolds would otherwise grow upwards, out from under the finger.
on("click", ".scroller summary", (event, summary) => {
  event.preventDefault();
  const before = summary.getBoundingClientRect().top;
  summary.parentElement.toggleAttribute("open");
  scroller.scrollTop += summary.getBoundingClientRect().top - before;
});
