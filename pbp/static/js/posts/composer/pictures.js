// Uploads a picture from the dialog, and writes its markup where the writer's caret was.

import { $, on } from "../../shared/dom.js";
import { parse, showTrouble } from "../../shared/net.js";

let box;

document.addEventListener("click", (event) => (box = event.target.closest("[data-picture]")?.closest("form").elements.text ?? box), true);

async function upload(form) {
  form.ariaBusy = "true";
  // No time limit: a photograph can take minutes from a phone.
  const page = await fetch(form.action, { method: "POST", body: new FormData(form) })
    .then(async (response) => parse(await response.text()))
    .catch(() => null);
  form.ariaBusy = null;
  const markup = page && $(".copy input", page)?.value;
  if (markup) {
    const { insert } = await import("./editing.js");
    $("#panel").close();
    return insert(box, markup);
  }
  showTrouble(form, page);
}

// Ahead of the dialog's own handler, which sends no files.
document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.matches("#panel .upload")) return;
    event.preventDefault();
    upload(event.target);
  },
  true,
);

on("click", ".prose img", (_, picture) => picture.closest("a") || open(picture.src));
