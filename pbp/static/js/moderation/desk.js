// Lets a GM clear the desk without leaving the page, and by keyboard.

import { $, $$, on, toast } from "../common/dom.js";
import { fetchPage, sendForm, errorMessage } from "../common/net.js";

const items = () => $$(".item");

/** Shows the desk as it is now, and keeps the notes and ticks on the items that are still there. */
function redraw(page, near) {
  const index = Math.max(0, items().indexOf(near));
  for (const item of items()) {
    const fresh = page.getElementById(item.id);
    if (!fresh) continue;
    $("textarea", fresh).value = $("textarea", item).value;
    const tick = $("[name=item]", item);
    const freshTick = $("[name=item]", fresh);
    freshTick.checked = tick.checked && tick.value === freshTick.value;
  }
  const done = $("[data-flash]", page);
  if (done) {
    done.remove();
    toast(done.textContent);
  }
  $("main").replaceChildren(...$("main", page).children);
  const wrong = $("main [aria-invalid]") ?? $("main .notice.bad");
  if (wrong) wrong.tabIndex = 0;
  const next = wrong ?? items()[index] ?? items().at(-1);
  next?.focus();
}

on("submit", "main form", async (event, form) => {
  event.preventDefault();
  const answer = await sendForm(form, event.submitter);
  if (answer && $("#bulk, .empty", answer.page)) redraw(answer.page, event.submitter?.closest(".item"));
  // A fault, or a lapsed sign-in: every note stays as it was written.
  else toast(errorMessage(answer?.page));
});

document.addEventListener("pbp:changed", async (event) => {
  event.preventDefault();
  const answer = await fetchPage("/desk").catch(() => null);
  const page = answer?.page;
  if (!page || !$("#bulk, .empty", page)) return;
  if ($("#panel").open) $("#panel").addEventListener("close", () => redraw(page), { once: true });
  else redraw(page);
});

on("click", "[data-all]", () => {
  const ticks = $$("[name=item]");
  const all = ticks.every((tick) => tick.checked);
  for (const tick of ticks) tick.checked = !all;
});

on("keydown", ".item", (event, item) => {
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") item.focus();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const index = items().indexOf(item);
  const keys = {
    j: () => items()[index + 1]?.focus(),
    k: () => items()[index - 1]?.focus(),
    a: () => $("[value^=accept]", item).click(),
    n: () => $("textarea", item).focus(),
    x: () => $("[name=item]", item).click(),
  };
  if (!(event.key in keys)) return;
  event.preventDefault();
  keys[event.key]();
});

if (!$("[aria-invalid]")) items()[0]?.focus({ preventScroll: true });
