// Shows a small page (a roll, a post's menu, a deed) in a dialog, so that the reader keeps their place.

import { $, announce, on, toast } from "./dom.js";
import { fetchPage, sendForm, showTrouble, trouble } from "./net.js";

const dialog = $("#panel");
let opener;

function show(page) {
  const panel = $("[data-panel]", page);
  if (!panel) return false;
  const title = $("#panel-title");
  title.textContent = $("h1", page).textContent;
  $(":scope > div", dialog).replaceChildren(panel);
  if (!dialog.open) dialog.showModal();
  title.tabIndex = -1;
  ($("[aria-invalid]", dialog) ?? title).focus();
  return true;
}

on("click", "a[data-opens]", async (event, link) => {
  event.preventDefault();
  if (!dialog.open) opener = link.getAttribute("href");
  const answer = await fetchPage(link.href).catch(() => null);
  if (!answer) toast(trouble());
  else if (!show(answer.page)) location.assign(link.href);
});

// The link that opened it may have been drawn anew meanwhile, and the browser then has nowhere to put the keyboard.
dialog.addEventListener("close", () => {
  if (document.activeElement.matches("body, #panel:not([open]) *")) $(`a[href="${CSS.escape(opener)}"]`)?.focus({ preventScroll: true });
});

// A link to a post on this very page only scrolls, so the dialog must get out of its way.
on("click", "#panel a:not([data-opens], [data-copy])", () => dialog.close());

// A lone button, such as "End turn", acts without leaving the page.
on("submit", "form.in-place", async (event, form) => {
  event.preventDefault();
  const answer = await sendForm(form, event.submitter);
  if (!answer?.ok) toast(trouble(answer?.page));
  else if (announce("pbp:changed")) location.reload();
});

on("submit", "#panel form[method=post]", async (event, form) => {
  event.preventDefault();
  const answer = await sendForm(form, event.submitter);
  if (!answer?.ok) {
    if (!(answer && show(answer.page))) showTrouble(form, answer?.page);
    return;
  }
  const unhandled = announce("pbp:changed");
  // Whoever closed the panel while its form was on its way has moved on, perhaps to another panel.
  const waiting = dialog.open && form.isConnected;
  if (waiting && show(answer.page)) {
    if (unhandled) dialog.addEventListener("close", () => location.reload(), { once: true });
    return;
  }
  if (waiting) dialog.close();
  if (unhandled) location.assign(answer.url);
  else toast($("[data-flash]", answer.page)?.textContent ?? "Done.");
});
