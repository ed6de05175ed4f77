// Sends, with each date that is typed, how far the writer's zone is from UTC on that day.

import { $$ } from "./dom.js";

document.addEventListener("formdata", ({ target, formData }) => {
  for (const { name, value } of $$("[type=date], [type=datetime-local]", target)) {
    if (!value) continue;
    // A bare date would be read as UTC.
    const moment = new Date(value.includes("T") ? value : `${value}T00:00`);
    formData.set(`${name}_offset`, moment.getTimezoneOffset());
  }
});
