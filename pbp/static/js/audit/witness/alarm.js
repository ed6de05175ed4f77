// Shows the banner for a failed check. It stays, on every page of the campaign, until the reader puts it away.

import { $, element } from "../../common/dom.js";
import { store, load } from "./memory.js";

const WORDING = {
  history: {
    heading: "This campaign’s roll history has changed.",
    advice: "Restoring an older backup does this, and so does tampering. Ask whoever runs the server.",
    verb: "Accept it as a restore",
  },
  fault: {
    heading: "A check of the dice has failed.",
    advice: "That means a fault in the server, or tampering. Show the evidence to the table.",
    verb: "Dismiss",
  },
};

/** Stores a `Fault` as the campaign's alarm, unless one as grave stands or it was dismissed, and shows the alarm. */
export function raiseAlarm(campaign, { kind, message, evidence }) {
  const standing = load("alarm", campaign);
  const outranks = !standing || (kind === "history" && standing.kind !== "history");
  if (outranks && !load("dismissed", campaign)?.includes(message)) {
    store("alarm", campaign, { kind, message, evidence, at: new Date().toISOString() });
  }
  showAlarm(campaign);
}

function dismiss(campaign, { kind, message }) {
  if (kind === "history") {
    for (const what of ["ledger", "promises", "dismissed"]) store(what, campaign, null);
  } else {
    const dismissed = load("dismissed", campaign) ?? [];
    store("dismissed", campaign, [...dismissed, message]);
  }
  store("alarm", campaign, null);
  location.reload();
}

/** Shows the campaign's stored alarm, or removes the banner if there is none. */
export function showAlarm(campaign) {
  const alarm = load("alarm", campaign);
  const id = `alarm-${campaign}`;
  const old = document.getElementById(id);
  if (old?.dataset.at === alarm?.at) return;
  old?.remove();
  if (!alarm) return;
  const { heading, advice, verb } = WORDING[alarm.kind];
  const { kind, message, at, evidence } = alarm;
  const report = { format: "pbp-evidence-v1", campaign, server: location.origin, at, kind, message, ...evidence };
  const file = new Blob([JSON.stringify(report, null, 2)], { type: "application/json" });
  const banner = element(
    "div",
    { id, className: "alarm bad", role: "alert" },
    element(
      "p",
      {},
      element("i", { className: "icon triangle-alert" }),
      element("b", {}, ` ${heading} `),
      `${message} ${advice}`,
    ),
    element(
      "p",
      { className: "row" },
      element(
        "a",
        { className: "button", href: URL.createObjectURL(file), download: `evidence-${campaign}.json` },
        "Download the evidence",
      ),
      element("button", { onclick: () => dismiss(campaign, alarm) }, verb),
    ),
  );
  banner.dataset.at = at;
  ($("main > .bar") ?? $("main > h1")).after(banner);
}
