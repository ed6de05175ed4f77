// Adds a blank row to a list in a sheet's form. Without a script, saving brings more rows.

import { $, on } from "../common/dom.js";

on("click", "[data-more]", (_, button) => {
  const last = button.previousElementSibling;
  const row = last.cloneNode(true);
  $("datalist", row)?.remove();
  for (const input of row.querySelectorAll("[name]")) {
    input.name = input.name.replace(/\.(\d+)\./, (_, index) => `.${Number(index) + 1}.`);
    if (input.type === "checkbox") input.checked = false;
    else if (input.matches("input")) input.value = "";
  }
  last.after(row);
  $("input", row).focus();
});
