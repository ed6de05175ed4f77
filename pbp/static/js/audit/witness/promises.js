// What the server promised in a preview before it saw a nonce, kept until the rolls can be held to it.

import { announce } from "../../shared/dom.js";
import { keep, recall } from "./memory.js";

const MAX_SETTLED = 50;
const MAX_WAITING = 200;

export const promises = (campaign) => recall("promises", campaign) ?? [];

export function amend(campaign, nonce, news) {
  const all = promises(campaign);
  const found = all.find((each) => each.nonce === nonce);
  if (found) Object.assign(found, news);
  else all.push({ nonce, ...news });
  const unopened = (each) => !each.settled && each.previews?.some((preview) => preview.rolls.length);
  keep("promises", campaign, [...all.filter((each) => !unopened(each)).slice(-MAX_SETTLED), ...all.filter(unopened).slice(-MAX_WAITING)]);
}

/** Call before the nonce leaves. Answers what to send with it and to give to `taken`. */
export function hold({ campaign, member, key, rolls, seal }, nonce) {
  // One nonce can go out with several texts, after an error or from two tabs, and any of them may be the one that counts.
  const promise = promises(campaign).find((each) => each.nonce === nonce) ?? { member, key, previews: [] };
  // A key that was made after the host saw this nonce could have been picked for its dice. The old seal is refused.
  if (promise.key !== key) return { campaign, seal: promise.previews[0].seal };
  amend(campaign, nonce, { ...promise, at: Date.now(), previews: [...promise.previews.filter((each) => each.seal !== seal), { seal, rolls }] });
  return { campaign, seal };
}

/** The server says that it has this submission, so from now on its rolls must be in the ledger. */
export function taken({ campaign }, nonce, post) {
  if (!promises(campaign).some((each) => each.nonce === nonce)) return;
  amend(campaign, nonce, { post });
  announce("pbp:posted");
}
