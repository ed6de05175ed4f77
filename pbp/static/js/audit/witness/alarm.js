// The banner for a failed check. It stays, on every page of the campaign, until the reader puts it away.

import { $, element } from "../../shared/dom.js";
import { keep, recall } from "./memory.js";

const WORDING = {
  history: ["This campaign’s roll history has changed.", "Restoring an older backup does this, and so does tampering. Ask whoever runs the server.", "Accept it as a restore"],
  fault: ["A check of the dice has failed.", "That means a fault in the server, or tampering. Show the evidence to the table.", "Dismiss"],
};

export function raise(campaign, { kind, message, evidence }) {
  const standing = recall("alarm", campaign);
  const outranks = !standing || (kind === "history" && standing.kind !== "history");
  if (outranks && !recall("dismissed", campaign)?.includes(message)) keep("alarm", campaign, { kind, message, evidence, at: new Date().toISOString() });
  show(campaign);
}

function putAway(campaign, { kind, message }) {
  if (kind === "history") for (const what of ["ledger", "promises", "dismissed"]) keep(what, campaign, null);
  else keep("dismissed", campaign, [...(recall("dismissed", campaign) ?? []), message]);
  keep("alarm", campaign, null);
  location.reload();
}

export function show(campaign) {
  const alarm = recall("alarm", campaign);
  const id = `alarm-${campaign}`;
  const old = document.getElementById(id);
  if (old?.dataset.at === alarm?.at) return;
  old?.remove();
  if (!alarm) return;
  const [heading, advice, verb] = WORDING[alarm.kind];
  const { kind, message, at, evidence } = alarm;
  const file = new Blob([JSON.stringify({ format: "pbp-evidence-v1", campaign, server: location.origin, at, kind, message, ...evidence }, null, 2)], { type: "application/json" });
  const banner = element(
    "div",
    { id, className: "alarm bad", role: "alert" },
    element("p", {}, element("i", { className: "icon triangle-alert" }), element("b", {}, ` ${heading} `), `${message} ${advice}`),
    element(
      "p",
      { className: "row" },
      element("a", { className: "button", href: URL.createObjectURL(file), download: `evidence-${campaign}.json` }, "Download the evidence"),
      element("button", { onclick: () => putAway(campaign, alarm) }, verb),
    ),
  );
  banner.dataset.at = at;
  ($("main > .bar") ?? $("main > h1")).after(banner);
}
