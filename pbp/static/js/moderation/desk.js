// Clearing the desk in place, and by keyboard.

import { $, $$, on, toast } from "../shared/dom.js";
import { fetchPage, sendForm, trouble } from "../shared/net.js";

const cards = () => $$(".item");

/** Shows the desk as it is now, and keeps the notes and ticks on the items that are still there. */
function redraw(page, near) {
  const place = Math.max(0, cards().indexOf(near));
  for (const card of cards()) {
    const fresh = page.getElementById(card.id);
    if (!fresh) continue;
    $("textarea", fresh).value = $("textarea", card).value;
    const [tick, freshTick] = [$("[name=item]", card), $("[name=item]", fresh)];
    freshTick.checked = tick.checked && tick.value === freshTick.value;
  }
  const done = $("[data-flash]", page);
  done?.remove();
  if (done) toast(done.textContent);
  $("main").replaceChildren(...$("main", page).children);
  const wrong = $("main [aria-invalid]") ?? $("main .notice.bad");
  if (wrong) wrong.tabIndex = 0;
  (wrong ?? cards()[place] ?? cards().at(-1))?.focus();
}

on("submit", "main form", async (event, form) => {
  event.preventDefault();
  const answer = await sendForm(form, event.submitter);
  if (answer && $("#bulk, .empty", answer.page)) redraw(answer.page, event.submitter?.closest(".item"));
  // A fault, or a lapsed sign-in: every note stays as it was written.
  else toast(trouble(answer?.page));
});

document.addEventListener("pbp:changed", async (event) => {
  event.preventDefault();
  const { page } = (await fetchPage("/desk").catch(() => null)) ?? {};
  if (!page || !$("#bulk, .empty", page)) return;
  if ($("#panel").open) $("#panel").addEventListener("close", () => redraw(page), { once: true });
  else redraw(page);
});

on("click", "[data-all]", () => {
  const ticks = $$("[name=item]");
  const all = ticks.every((tick) => tick.checked);
  for (const tick of ticks) tick.checked = !all;
});

on("keydown", ".item", (event, card) => {
  if (event.target.matches("textarea")) return event.key === "Escape" && card.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const place = cards().indexOf(card);
  const keys = {
    j: () => cards()[place + 1]?.focus(),
    k: () => cards()[place - 1]?.focus(),
    a: () => $("[value^=accept]", card).click(),
    n: () => $("textarea", card).focus(),
    x: () => $("[name=item]", card).click(),
  };
  if (!(event.key in keys)) return;
  event.preventDefault();
  keys[event.key]();
});

if (!$("[aria-invalid]")) cards()[0]?.focus({ preventScroll: true });
