// Keeps what surrounds the transcript up to date: the round, the sheets, the pins and the sidebar's counts.

import { $, $$, keepingFocus } from "../shared/dom.js";
import { fetchPage } from "../shared/net.js";

// The stream speaks only of this scene, so the others are asked after.
const RECOUNT_MS = 60_000;

/** Answers the page as it is now, or null when the server did not answer. */
async function redraw(parts) {
  const answer = await fetchPage(location.href).catch(() => null);
  for (const part of answer?.ok ? $$(parts) : []) {
    const newer = answer.page.getElementById(part.id);
    if (newer && newer.innerHTML !== part.innerHTML) keepingFocus(() => part.replaceChildren(...newer.childNodes));
  }
  return answer;
}

/** Answers the scene's shape, which differs when the page must be loaded again, or null when there was no answer. */
export async function redrawFrame() {
  const answer = await redraw("[data-live], [data-counts]");
  if (!answer || answer.status >= 500) return null;
  return $("[data-shape]", answer.page)?.dataset.shape;
}

export const recount = () => document.hidden || redraw("[data-counts]");

setInterval(recount, RECOUNT_MS);
document.addEventListener("visibilitychange", recount);
