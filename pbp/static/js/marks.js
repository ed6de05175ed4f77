// Tells the server how far the reader has read: only as far as has been on screen.

import { $, $$ } from "./dom.js";
import { fetchJson } from "./net.js";
import { atEnd } from "./scroll.js";
import { newest } from "./transcript.js";

const root = $("#transcript");
let sent;
let timer;

function furthest() {
  // Folded replies stand above later posts, so at the end it is the newest post that counts.
  if (atEnd() && !$("#later")) return newest();
  const bottom = $(".scroller").getBoundingClientRect().bottom;
  return $$(".group > .post:first-child").findLast((post) => post.getBoundingClientRect().bottom <= bottom)?.id.slice(2);
}

export function markSoon() {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const id = "marks" in root.dataset && !document.hidden && furthest();
    if (id && id !== sent && (await fetchJson(`/p/${id}/read`, {})).ok) sent = id;
  }, 700);
}

$(".scroller").addEventListener("scroll", markSoon, { passive: true });
document.addEventListener("visibilitychange", markSoon);
