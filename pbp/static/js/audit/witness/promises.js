// Keeps what the server promised in a preview before it saw a nonce, until the rolls can be held to it.

import { dispatch } from "../../common/dom.js";
import { store, load } from "./memory.js";

const MAX_SETTLED = 50;
const MAX_WAITING = 200;

/** Returns the stored promises, oldest first. */
export const loadPromises = (campaign) => load("promises", campaign) ?? [];

/** Adds or changes a nonce's promise, and drops the oldest. */
export function updatePromise(campaign, nonce, changes) {
  const all = loadPromises(campaign);
  const found = all.find((each) => each.nonce === nonce);
  if (found) Object.assign(found, changes);
  else all.push({ nonce, ...changes });
  const unopened = (each) => !each.settled && each.previews?.some((preview) => preview.rolls.length);
  const settled = all.filter((each) => !unopened(each)).slice(-MAX_SETTLED);
  const waiting = all.filter(unopened).slice(-MAX_WAITING);
  store("promises", campaign, [...settled, ...waiting]);
}

/** Stores a preview's promise: call it before the nonce leaves. Returns the `seal` to send with that. */
export function recordPreview({ campaign, member, key, rolls, seal }, nonce) {
  // One nonce can go out with several texts, after an error or from two tabs, and any of them may count.
  const promise = loadPromises(campaign).find((each) => each.nonce === nonce) ?? { member, key, previews: [] };
  // A key that was made after the host saw this nonce could have been picked for its dice. The old seal is refused.
  if (promise.key !== key) return { campaign, seal: promise.previews[0].seal };
  const others = promise.previews.filter((each) => each.seal !== seal);
  updatePromise(campaign, nonce, { ...promise, at: Date.now(), previews: [...others, { seal, rolls }] });
  return { campaign, seal };
}

/** Notes the post that a submission became, so from now on its rolls must be in the ledger. */
export function recordPosted({ campaign }, nonce, post) {
  if (!loadPromises(campaign).some((each) => each.nonce === nonce)) return;
  updatePromise(campaign, nonce, { post });
  dispatch("pbp:posted");
}
