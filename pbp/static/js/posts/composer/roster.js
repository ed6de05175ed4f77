// Tells the composer who is at the table. The page redraws `#roster` when that changes.

import { $ } from "../../common/dom.js";

/** Calls `show` now, and after each change, with `names` to address, `voices` to speak as, and the `usual` voice. */
export function followRoster(show) {
  const holder = $("#roster");
  const read = () => show(JSON.parse($("data", holder).value));
  new MutationObserver(read).observe(holder, { childList: true });
  read();
}

/** Gives a list these `[value, label]` pairs. One that has them is left alone, since it may be open. */
export function setOptions(select, pairs) {
  const shown = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(shown) === JSON.stringify(pairs)) return;
  select.replaceChildren(...pairs.map(([value, label]) => new Option(label, value)));
}
