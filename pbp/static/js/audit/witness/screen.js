// Checks the rolls on screen, and marks each one once this browser has done so.

import { $, $$, element } from "../../shared/dom.js";
import { advance, ensureInChain, locate } from "./history.js";
import { recall } from "./memory.js";
import { awaited, checkOwn, place, standsIn } from "./own.js";
import { promises } from "./promises.js";
import { checkRoll, Fault, open } from "./proof.js";

const ROLLS = "a.roll[data-roll], .breakdown[data-roll]";
// Rolls are checked when one comes into view, together with its neighbours.
const BATCH = 25;
// How many entries' digests are fetched unasked, on a first visit and on a later one. Each is 32 bytes.
const BUDGETS = [512, 4096];
const RETRY_MS = 15_000;
const CHECKED = "Checked by this browser: the signature, the dice, the total and its place in the ledger.";
const VERDICTS = {
  good: CHECKED,
  own: `${CHECKED} It is the roll that you previewed, made with your own random number.`,
  far: "Not checked yet, as it lies far back in the ledger. Open it to check it.",
  stale: "Not checked: it has changed since this page was loaded.",
  unproved: "Not checked: this browser has no proof of it.",
  waiting: "Not checked yet: the server did not answer.",
  unable: "Not checked here: a browser can check dice only over HTTPS.",
};

const sidebar = $('nav.side a[href$="/rolls"]');
const tally = sidebar?.appendChild(element("small", { className: "tally" }));
const campaignOf = (node) => node.dataset.campaign ?? node.pathname.split("/")[2];
const alarms = () => import("./alarm.js");

function mark(node, proof, words = VERDICTS[proof]) {
  node.dataset.proof = proof;
  if (node.matches("a")) node.title = words;
  else $(".verdict", node).textContent = words;
}

/** Whether a chip, or the breakdown on a roll's page, says what the ledger does. */
function shows(node, state) {
  const text = (selector) => $(selector, node)?.textContent;
  const left = [...state.shown];
  const drawn = (die) => {
    const at = left.indexOf({ "−": -1, "+": 1 }[die.textContent.replace("!", "")] ?? parseInt(die.textContent));
    return at >= 0 && left.splice(at, 1);
  };
  const outcomes = $$(".outcome", node).map((each) => each.textContent);
  const natural = (words) => state.draws.some(([sides, face]) => sides === 20 && words === `Natural ${face}`);
  const how = text(".how") ?? state.expression;
  return (
    $$(".die", node).every(drawn) &&
    (!left.length || Boolean($(".more", node))) &&
    parseInt(text(".total") ?? state.total) === state.total &&
    (how.endsWith("…") ? state.expression.startsWith(how.slice(0, -1)) : how === state.expression) &&
    (!state.outcome || [state.outcome, `${state.outcome} by`].includes(outcomes.shift()?.replace(/( by) \d+$/, "$1"))) &&
    outcomes.every(natural) &&
    node.matches(".voided") === state.voided
  );
}

async function check(campaign, nodes) {
  const asked = awaited(campaign);
  const numberOf = (node) => Number(node.dataset.roll);
  const seen = await advance(campaign, [...[...new Set(nodes.map(numberOf))].map((seq) => ["roll", seq]), ...asked.map(({ nonce }) => ["nonce", nonce])]);
  place(campaign, asked, seen.tip);
  const entries = await Promise.all(seen.tip.entries.map(open));
  const rollOf = (entry) => (entry.kind === "roll" ? entry.seq : entry.roll);
  const opened = nodes.find((node) => !node.matches("a"));
  const stretches = await locate(campaign, seen, entries.map((entry) => entry.seq), BUDGETS[seen.first ? 0 : 1], {
    insist: entries.filter((entry) => opened && rollOf(entry) === numberOf(opened)).map((entry) => entry.seq),
    visit: (share) => opened && mark(opened, "busy", `Checking… ${Math.round(share * 100)}%`),
  });

  const held = promises(campaign);
  for (const node of nodes) mark(node, "unproved");
  for (const seq of new Set(entries.map(rollOf))) {
    const story = entries.filter((entry) => rollOf(entry) === seq);
    const places = nodes.filter((node) => numberOf(node) === seq);
    try {
      const states = await checkRoll(campaign, seen.keys, story);
      const own = await checkOwn(campaign, held, seen.keys, story[0]);
      for (const entry of story) if (stretches.has(entry.seq)) ensureInChain(entry, stretches.get(entry.seq));
      const proof = !story.every((entry) => stretches.has(entry.seq)) ? "far" : own ? "own" : standsIn(held, story[0]) ? "unproved" : "good";
      for (const node of places) {
        // A page can be older than a ruling, but never newer than an answer that came after it.
        const state = states.findLast((each) => shows(node, each));
        if (!state) throw new Fault(`Roll #${seq} is shown otherwise than the ledger records it.`, { shown: node.outerHTML, entries: story.map((each) => each.body) });
        mark(node, state === states.at(-1) ? proof : "stale");
      }
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      for (const node of places) mark(node, "bad", `This failed its check. ${error.message}`);
      (await alarms()).raise(campaign, error);
    }
  }
  // The way to an opened roll has left marks that bring its neighbours within reach.
  if (opened) recheck("far");
}

const inView = new WeakSet();
let running = Promise.resolve();
let queued = false;
let headDue = true;

async function pass() {
  queued = false;
  const unchecked = $$(ROLLS).filter((node) => !node.dataset.proof);
  const at = unchecked.findLastIndex((node) => inView.has(node));
  const away = new Map(unchecked.map((node, n) => [node, inView.has(node) ? 0 : Math.abs(n - at)]));
  const fresh = at < 0 ? [] : unchecked.sort((a, b) => away.get(a) - away.get(b)).slice(0, BATCH);
  const campaigns = new Set([...(headDue && sidebar ? [sidebar] : []), ...fresh].map(campaignOf));
  headDue = false;
  for (const campaign of campaigns) {
    const nodes = fresh.filter((node) => campaignOf(node) === campaign);
    try {
      if (recall("alarm", campaign)) (await alarms()).show(campaign);
      if (crypto.subtle) await check(campaign, nodes);
      else for (const node of nodes) mark(node, "unable");
    } catch (error) {
      for (const node of nodes) mark(node, error instanceof Fault ? "unproved" : "waiting");
      if (error instanceof Fault) (await alarms()).raise(campaign, error);
      else setTimeout(() => document.hidden || again(), RETRY_MS);
    }
  }
  const checked = new Set($$("[data-proof=good], [data-proof=own]").map((node) => node.dataset.roll)).size;
  const words = !crypto.subtle ? "not checked here" : checked ? `${checked} checked` : "";
  if (tally && tally.textContent !== words) Object.assign(tally, { textContent: words, className: checked ? "tally able" : "tally" });
  if (fresh.length) soon();
}

function soon() {
  if (queued) return;
  queued = true;
  running = running.then(pass, pass);
}

export function recheck(proof) {
  for (const node of $$(`[data-proof=${proof}]`)) delete node.dataset.proof;
  soon();
}

function again() {
  headDue = true;
  recheck("waiting");
}

const lookout = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) inView[isIntersecting ? "add" : "delete"](target);
  soon();
});
const watch = () => $$(ROLLS).forEach((node) => lookout.observe(node));
new MutationObserver(watch).observe(document.body, { childList: true, subtree: true });
document.addEventListener("pbp:posted", again);
document.addEventListener("visibilitychange", () => document.hidden || again());
addEventListener("online", again);
addEventListener("storage", async ({ key }) => key?.startsWith("pbp alarm ") && sidebar && (await alarms()).show(campaignOf(sidebar)));
if ($(ROLLS)) watch();
else soon();
