// Runs the rolls page: checks the whole ledger on request, and tidies the filters' address.

import { $, element } from "../common/dom.js";
import { raiseAlarm } from "./witness/alarm.js";
import { Fault } from "./witness/proof.js";
import { recheck } from "./witness/screen.js";
import { checkWhole } from "./witness/whole.js";

const card = $("#whole");
const button = $("button", card);
const bar = $("progress", card);
const status = $("[role=status]", card);
const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;
const notice = (tone, heading, words) =>
  element("p", { className: `notice ${tone}` }, element("b", {}, heading), ` ${words}`);

function report({ size, head, rolls, sealed, serverNonces, keyChanges, unchecked }) {
  const hidden = sealed
    ? ` ${count(sealed, "entry is", "entries are")} sealed: fixed in place, but not for you to see.`
    : "";
  const notes = [];
  if (serverNonces) {
    notes.push(
      `For ${count(serverNonces, "roll")} the server picked the random number, so the host could have chosen those dice.`,
    );
  }
  if (keyChanges) {
    notes.push(`The campaign’s key has changed ${count(keyChanges, "time")}, signed over by the key before.`);
  }
  if (unchecked) notes.push(`Rulings on ${count(unchecked, "sealed roll")} could not be checked.`);
  return [
    notice(
      "good",
      "The ledger is sound.",
      `This browser checked ${count(rolls, "roll")}, and found no gap or change in its ${count(size, "entry", "entries")}.${hidden}`,
    ),
    ...notes.map((note) => element("p", { className: "muted" }, note)),
    element(
      "details",
      {},
      element("summary", {}, "Compare with a friend"),
      element(
        "p",
        {},
        `Anyone who checks it at ${count(size, "entry", "entries")} must get this same head: `,
        element("code", {}, head),
      ),
    ),
  ];
}

button.addEventListener("click", async () => {
  if (button.ariaDisabled) return;
  if (!crypto.subtle) {
    return status.replaceChildren(
      notice(
        "warn",
        "Not checked here.",
        "A browser can check dice only over HTTPS. Download the ledger and run “pbp verify” on it.",
      ),
    );
  }
  button.ariaDisabled = "true";
  bar.hidden = false;
  bar.removeAttribute("value");
  status.replaceChildren("Checking…");
  try {
    const found = await checkWhole(card.dataset.campaign, (value, max) => Object.assign(bar, { max, value }));
    status.replaceChildren(...report(found));
    recheck("far");
  } catch (error) {
    if (error instanceof Fault) {
      raiseAlarm(card.dataset.campaign, error);
      status.replaceChildren(notice("bad", "The ledger failed its check.", error.message));
    } else {
      status.replaceChildren(notice("warn", "The check could not finish.", "That accuses nobody. Try it again."));
    }
  }
  button.ariaDisabled = null;
  bar.hidden = true;
});

$(".filters [name=zone]").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
// Keeps the address short enough to share.
$(".filters").addEventListener("formdata", ({ formData }) => {
  if (!formData.get("from") && !formData.get("to")) formData.delete("zone");
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
