// Holds the reader's own rolls to their previews and nonces.

import { Fault, commitment, keyAt } from "./proof.js";
import { amend, promises } from "./promises.js";

const MAX_NONCES = 20;
// How long to look out for a submission that the server never acknowledged.
const PATIENCE_MS = 86_400_000;

/** The submissions whose entries are not known yet. Read these before asking, so that the answer is the newer. */
export function awaited(campaign) {
  const rolls = (promise) => promise.previews.some((preview) => preview.rolls.length);
  return promises(campaign).filter((each) => !each.seqs && rolls(each) && (each.post || Date.now() - each.at < PATIENCE_MS)).slice(-MAX_NONCES);
}

/** Notes which entries the server says they became. */
export function place(campaign, asked, tip) {
  for (const promise of asked.filter((each) => each.member === tip.member)) {
    const seqs = tip.own[promise.nonce] ?? [];
    if (!seqs.length && !promise.post) continue;
    const { previews } = promises(campaign).find((each) => each.nonce === promise.nonce) ?? promise;
    const fits = previews.some((preview) => preview.rolls.length === seqs.length);
    amend(campaign, promise.nonce, { seqs, settled: !fits || !seqs.length });
    if (!fits) throw new Fault("The ledger does not hold the rolls that your preview promised.", { promise, entries: seqs });
  }
}

/** Answers whether the roll is one that this browser sent. A sealed one comes here when it is opened. */
export async function checkOwn(campaign, held, keys, roll) {
  const promise = held.find((each) => each.seqs?.includes(roll.seq));
  if (!promise) return false;
  const { seqs, nonce, member, key, previews, opened = [] } = promise;
  const fault = (what) => new Fault(`Your roll #${roll.seq} ${what}.`, { promise, entry: roll.body });
  if (roll.nonce !== nonce || roll.nonce_by !== "client" || roll.member !== member) throw fault("was not made with the nonce that this browser sent");
  if (keyAt(keys, roll.seq).public_key !== key) throw fault("was signed with another key than its preview promised");
  const previewed = previews.map(({ rolls }) => rolls.length === seqs.length && rolls[seqs.indexOf(roll.seq)]);
  const hash = await commitment(roll);
  const fits = (promised) => {
    if (promised.commitment) return promised.commitment === hash && [null, roll.expression].includes(promised.expression);
    return promised.index === roll.index && promised.expression === roll.expression;
  };
  if (!previewed.some(fits)) throw fault("is not the roll that its preview promised");
  if (!opened.includes(roll.seq)) {
    promise.opened = [...opened, roll.seq];
    amend(campaign, nonce, { opened: promise.opened, settled: promise.opened.length === seqs.length });
  }
  return true;
}

/** Whether another roll stands in a post whose own were promised in the open, and have never been shown. */
export function standsIn(held, roll) {
  const open = (promise) => promise.previews.every(({ rolls }) => rolls.some((each) => !each.sealed));
  return held.some((each) => each.post === roll.post && each.seqs?.length && !each.opened && open(each));
}
