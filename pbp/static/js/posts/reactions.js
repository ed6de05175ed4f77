// Sends reactions without leaving the page.

import { $, $$, dispatch, element, on, toast } from "../common/dom.js";
import { fetchJson } from "../common/net.js";

/** Gives each post its "Agree" button, so that fifty posts need not each carry it. */
export function addThumbs() {
  for (const actions of $$("#transcript .actions:not(:has(button))")) {
    const post = actions.parentElement;
    if ($(":scope > .stub", post)) continue;
    const mine = Boolean($(".reactions [formaction$='/agree'][name=off]", post));
    const button = element("button", {
      ariaLabel: "Agree",
      title: "Agree",
      ariaPressed: String(mine),
      name: mine ? "off" : "",
    });
    button.setAttribute("form", "react");
    button.setAttribute("formaction", `/p/${post.id.slice(2)}/react/agree`);
    button.append(element("i", { className: "icon thumbs-up" }));
    actions.prepend(button);
  }
}

// This runs before the first paint, so nothing moves.
addThumbs();

// One form sends every reaction, so it cannot be busy as a whole.
const onTheirWay = new Set();

on("submit", "#react", async (event) => {
  event.preventDefault();
  const button = event.submitter;
  const address = button.formAction;
  if (onTheirWay.has(address)) return;
  onTheirWay.add(address);
  const answer = await fetchJson(address, button.name ? { off: 1 } : {});
  onTheirWay.delete(address);
  $("#panel").close();
  if (!answer.ok) toast(answer.message);
  else if (dispatch("pbp:changed")) location.reload();
});
