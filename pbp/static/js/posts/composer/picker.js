// Builds a roll token from taps.

import { $, $$ } from "../../common/dom.js";
import { insert } from "./editing.js";

// Before the dice such a label could be read as dice, or as who may see them. Quoted after them, it is only a label.
const RESERVED = /\d|\b(?:secret|blind|private|hidden|ooc|[gd]m)/i;

/** Starts the dice picker, which writes its token into the text box. */
export function startPicker(box) {
  const form = $("#picker-form");
  const fields = form.elements;
  const counts = new Map();
  let caret;

  const currentBonus = () => Math.trunc(fields.bonus.value) || 0;

  function term([sides, count]) {
    const keep = fields.keep.value;
    const dice = `${count}d${sides}`;
    if (keep === "dl1") return count > 1 ? `${dice}dl1` : dice;
    if (!keep) return dice;
    // Advantage on anything but one d20 is the usual extra die.
    return `${count + 1}d${sides}${keep === "adv" ? "kh" : "kl"}${count}`;
  }

  function token() {
    const [first, ...rest] = counts;
    if (!first) return "";
    const bonus = currentBonus();
    let sum = term(first);
    for (const [sides, count] of rest) sum += `+${count}d${sides}`;
    if (bonus) sum += bonus > 0 ? `+${bonus}` : bonus;
    const label = fields.label.value.replace(/[\[\]:;,#`\\\s]+/g, " ").trim();
    const parts = [fields.secrecy.value];
    const isQuoted = RESERVED.test(label);
    if (label && !isQuoted) parts.push(`${label}:`);
    parts.push(sum);
    if (fields.target.value) parts.push(`vs DC ${Math.trunc(fields.target.value)}`);
    if (isQuoted) parts.push(`# “${label}”`);
    return `[[${parts.filter(Boolean).join(" ")}]]`;
  }

  function draw() {
    for (const button of $$(".dice-grid button")) {
      if (counts.has(button.value)) button.dataset.count = counts.get(button.value) + (button.value === "F" ? " " : "");
      else delete button.dataset.count;
    }
    fields.token.value = token() || "Tap a die.";
    fields.insert.disabled = !counts.size;
  }

  form.addEventListener("click", ({ target }) => {
    if (target.matches(".dice-grid button")) {
      const added = target.value === "F" ? 4 : 1;
      counts.set(target.value, (counts.get(target.value) ?? 0) + added);
      draw();
    } else if (target.dataset.step) {
      fields.bonus.value = currentBonus() + Number(target.dataset.step);
      draw();
    }
  });
  form.addEventListener("input", draw);
  form.addEventListener("reset", () => {
    counts.clear();
    setTimeout(draw);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    $("#picker").close();
    box.setSelectionRange(caret, caret);
    insert(box, token());
    form.reset();
  });
  $("#pick-dice").addEventListener("click", () => {
    // Chromium forgets the caret of a field that lies under a modal dialog.
    caret = box.selectionEnd;
    draw();
    $("#picker").showModal();
  });
}
