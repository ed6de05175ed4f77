import { $, element } from "../shared/dom.js";
import { raise } from "./witness/alarm.js";
import { Fault } from "./witness/proof.js";
import { recheck } from "./witness/screen.js";
import { checkWhole } from "./witness/whole.js";

const card = $("#whole");
const [button, bar, status] = ["button", "progress", "[role=status]"].map((part) => $(part, card));
const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;
const notice = (tone, heading, words) => element("p", { className: `notice ${tone}` }, element("b", {}, heading), ` ${words}`);

function report({ size, head, rolls, sealed, serverNonces, keyChanges, unchecked }) {
  const hidden = sealed ? ` ${count(sealed, "entry is", "entries are")} sealed: fixed in place, but not for you to see.` : "";
  const notes = [
    serverNonces && `For ${count(serverNonces, "roll")} the server picked the random number, so the host could have chosen those dice.`,
    keyChanges && `The campaign’s key has changed ${count(keyChanges, "time")}, signed over by the key before.`,
    unchecked && `Rulings on ${count(unchecked, "sealed roll")} could not be checked.`,
  ];
  return [
    notice("good", "The ledger is sound.", `This browser checked ${count(rolls, "roll")}, and found no gap or change in its ${count(size, "entry", "entries")}.${hidden}`),
    ...notes.filter(Boolean).map((note) => element("p", { className: "muted" }, note)),
    element(
      "details",
      {},
      element("summary", {}, "Compare with a friend"),
      element("p", {}, `Anyone who checks it at ${count(size, "entry", "entries")} must get this same head: `, element("code", {}, head)),
    ),
  ];
}

button.addEventListener("click", async () => {
  if (button.ariaDisabled) return;
  if (!crypto.subtle) return status.replaceChildren(notice("warn", "Not checked here.", "A browser can check dice only over HTTPS. Download the ledger and run “pbp verify” on it."));
  [button.ariaDisabled, bar.hidden] = ["true", false];
  bar.removeAttribute("value");
  status.replaceChildren("Checking…");
  try {
    status.replaceChildren(...report(await checkWhole(card.dataset.campaign, (value, max) => Object.assign(bar, { max, value }))));
    recheck("far");
  } catch (error) {
    if (error instanceof Fault) raise(card.dataset.campaign, error);
    status.replaceChildren(error instanceof Fault ? notice("bad", "The ledger failed its check.", error.message) : notice("warn", "The check could not finish.", "That accuses nobody. Try it again."));
  }
  [button.ariaDisabled, bar.hidden] = [null, true];
});

$(".filters [name=zone]").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
// Keeps the address short enough to share.
$(".filters").addEventListener("formdata", ({ formData }) => {
  if (!formData.get("from") && !formData.get("to")) formData.delete("zone");
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
