// Keeps what surrounds the transcript up to date: the round, the sheets and the pins.

import { $, $$ } from "./dom.js";
import { fetchPage } from "./net.js";

/** Returns false when the scene itself has changed, so that the page must be loaded again. */
export async function redrawFrame() {
  const answer = await fetchPage(location.href).catch(() => null);
  const fresh = answer?.ok && $("#transcript", answer.page);
  if (!fresh) return !answer;
  for (const part of $$("[data-live]")) {
    const newer = answer.page.getElementById(part.id);
    if (newer && newer.innerHTML !== part.innerHTML) part.replaceChildren(...newer.childNodes);
  }
  return fresh.dataset.shape === $("#transcript").dataset.shape;
}
