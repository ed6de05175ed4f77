// Uploads a picture from the dialog, and writes its markup where the writer's caret was.

import { $, on } from "../../common/dom.js";
import { parseHtml, showError } from "../../common/net.js";

let box;

function noteBox(event) {
  const opener = event.target.closest("[data-picture]");
  if (opener) box = opener.closest("form").elements.text;
}

document.addEventListener("click", noteBox, true);

async function upload(form) {
  form.ariaBusy = "true";
  // No time limit: a photograph can take minutes from a phone.
  const page = await fetch(form.action, { method: "POST", body: new FormData(form) })
    .then(async (response) => parseHtml(await response.text()))
    .catch(() => null);
  form.ariaBusy = null;
  const markup = page ? $(".copy input", page)?.value : null;
  if (markup) {
    const { insert } = await import("./editing.js");
    $("#panel").close();
    return insert(box, markup);
  }
  showError(form, page);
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

on("click", ".prose img", (_, picture) => {
  if (!picture.closest("a")) open(picture.src);
});
