// Checks every entry of a ledger that the reader may see, and the chain through all of them.

import { addMarks, fetchCheckpoint, ensureInChain, walk } from "./history.js";
import { checkOwn } from "./own.js";
import { loadPromises } from "./promises.js";
import { checkRoll, Fault, parseEntry } from "./proof.js";

const EMPTY_HEAD = "0".repeat(64);

/** Returns a check for each roll in order: a nonce serves one submission, and an index leaves no choice of dice. */
function submissionChecker() {
  const firstUse = new Map();
  let current = "";
  // By expression, the index that the current submission must use next.
  let next = null;
  // How many sealed entries could still stand for an index that is skipped, and how many there have been in all.
  let spare = 0;
  let counted = 0;
  return (roll, sealed) => {
    const nonce = roll.nonce + roll.member;
    const submission = [nonce, roll.nonce_by, roll.post, roll.words].join();
    const fault = (what) => new Fault(`Roll #${roll.seq} ${what}.`, { entry: roll.body });
    if (submission !== current) {
      if (firstUse.has(nonce)) throw fault(`rolls again with the nonce of roll #${firstUse.get(nonce)}`);
      firstUse.set(nonce, roll.seq);
      current = submission;
      next = new Map();
      spare = 0;
    }
    // Each sealed entry since the last open roll may be one of this submission's, and stand for one index.
    const skipped = roll.index - (next.get(roll.expression) ?? 0);
    spare += sealed - counted - skipped;
    counted = sealed;
    if (skipped < 0 || spare < 0) throw fault("repeats a roll, or is out of order");
    next.set(roll.expression, roll.index + 1);
  };
}

/** Checks the ledger, and returns what it holds. Calls `progress` with the entries done and their number. */
export async function checkWhole(campaign, progress) {
  const { tip, keys } = await fetchCheckpoint(campaign);
  const found = { ...tip, rolls: 0, sealed: 0, serverNonces: 0, keyChanges: keys.length - 1 };
  const checkSubmission = submissionChecker();
  const promises = loadPromises(campaign);
  const rulings = new Map();

  async function visit({ bodies, digests, heads, first, end }) {
    const entries = await Promise.all(bodies.map((body) => (body ? parseEntry(body) : null)));
    for (const [n, digest] of digests.entries()) {
      const entry = entries[n];
      const seq = first + n;
      const key = keys.find((each) => each.seq === seq);
      const fault = (what) => new Fault(`Entry ${seq} ${what}.`, { entry: entry?.body });
      const agrees = key ? key.digest === digest && key.before === heads[n] : entry?.kind !== "key";
      if (!agrees) throw fault("does not agree with the campaign’s keys");
      if (!entry) found.sealed += 1;
      else if (entry.digest !== digest) throw fault("is not the one that stands in the signed ledger");
      else if (entry.seq !== seq) throw fault(`is numbered ${entry.seq}, so entries were dropped, added or moved`);
      else if (entry.kind === "roll") checkSubmission(entry, found.sealed);
      else if (!key) rulings.set(entry.roll, [...(rulings.get(entry.roll) ?? []), entry]);
    }
    const rolls = entries.filter((entry) => entry?.kind === "roll");
    await Promise.all(rolls.map((roll) => checkRoll(campaign, keys, [roll])));
    for (const roll of rolls) await checkOwn(campaign, promises, keys, roll);
    found.rolls += rolls.length;
    found.serverNonces += rolls.filter((roll) => roll.nonce_by !== "client").length;
    progress(end, tip.size);
  }

  const walked = await walk(campaign, 0, tip.size, tip.size, { bodies: true, visit });
  if (walked.start !== EMPTY_HEAD || walked.head !== tip.head) {
    throw new Fault("The ledger’s entries do not lead to its signed checkpoint.", {
      offered: { size: tip.size, head: tip.head, signature: tip.signature },
    });
  }
  addMarks(campaign, tip, walked.marks);

  // Few rolls are ever ruled on, so those are fetched again instead of keeping every roll in a phone's memory.
  const ruled = [...rulings.keys()];
  while (ruled.length) {
    const seqs = ruled.splice(0, 100);
    const query = seqs.map((seq) => ["roll", seq]);
    const answer = await fetchCheckpoint(campaign, query);
    const entries = (await Promise.all(answer.tip.entries.map(parseEntry))).filter((entry) => entry.seq <= tip.size);
    for (const entry of entries) ensureInChain(entry, walked);
    for (const roll of entries.filter((entry) => entry.kind === "roll" && seqs.includes(entry.seq))) {
      // A roll that was revealed during the walk has rulings that went by sealed.
      const fetched = entries.filter((entry) => entry.roll === roll.seq);
      const bySeq = new Map([...fetched, ...rulings.get(roll.seq)].map((entry) => [entry.seq, entry]));
      const later = [...bySeq.values()].sort((a, b) => a.seq - b.seq);
      await checkRoll(campaign, keys, [roll, ...later]);
      rulings.delete(roll.seq);
    }
  }
  return { ...found, unchecked: rulings.size };
}
