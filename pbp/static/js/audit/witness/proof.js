// Makes the checks of docs/ledger.md on one key, checkpoint or roll.

import { evaluate } from "./sums.js";

const RSA = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };
const EXPONENT = 65537n;

/** Something that no honest server sends. Any other error is trouble on the way, and accuses nobody. */
export class Fault extends Error {
  constructor(message, evidence = {}, kind = "fault") {
    super(message);
    this.evidence = evidence;
    this.kind = kind;
  }
}

const utf8 = (text) => new TextEncoder().encode(text);
const hex = (bytes) => bytes.reduce((text, byte) => text + byte.toString(16).padStart(2, "0"), "");
const unhex = (text) => new Uint8Array(text.length / 2).map((_, n) => parseInt(text.substr(2 * n, 2), 16));
const sha256 = async (bytes) => hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
const lines = (...parts) => utf8(`${parts.join("\n")}\n`);

function unbase64(text) {
  const raw = atob(text);
  return new Uint8Array(raw.length).map((_, n) => raw.charCodeAt(n));
}

/** Returns the chain's head after one more entry. */
export const nextHead = (head, digest) => sha256(unhex(head + digest));

/** Returns the hash by which a preview promised a roll that it could not show. */
export const commitment = ({ promise_salt, index, expression }) =>
  sha256(utf8(`${promise_salt}\n${index}\n${expression}`));

/** Returns an entry's fields, with its exact text and that text's digest. */
export const parseEntry = async (body) => ({ ...JSON.parse(body), body, digest: await sha256(utf8(body)) });

function integerOf(base64url) {
  const bytes = unbase64(base64url.replaceAll("-", "+").replaceAll("_", "/"));
  return BigInt(`0x${hex(bytes)}`);
}

/** Refuses a key that could give one message several signatures, and so give the host a choice of dice. */
async function ensureSound(entry, key) {
  const { n, e } = await crypto.subtle.exportKey("jwk", key);
  const modulus = integerOf(n);
  let sound = key.algorithm.modulusLength >= 2048 && integerOf(e) === EXPONENT && modulus % 2n > 0n;
  for (let factor = 3n; sound && factor < EXPONENT; factor += 2n) sound = modulus % factor > 0n;
  if (!sound) {
    throw new Fault(`The key in entry ${entry.seq} is of a kind that could let the host choose dice.`, {
      entry: entry.body,
    });
  }
}

/** Returns a key entry that can check signatures. `familiar` skips the slow test of a key that has passed it. */
export async function loadKey(entry, familiar) {
  const key = await crypto.subtle.importKey("spki", unbase64(entry.public_key), RSA, true, ["verify"]);
  if (!familiar) await ensureSound(entry, key);
  const length = Math.ceil(key.algorithm.modulusLength / 8);
  const signed = (signature, message) =>
    signature.length === length && crypto.subtle.verify(RSA, key, signature, message);
  const hasSignedHead = (campaign, { size, head, signature }) =>
    signed(unbase64(signature ?? ""), lines("pbp-head-v1", campaign, size, head));
  return { ...entry, signed, hasSignedHead };
}

/** Returns the key in force at an entry. */
export const keyAt = (keys, seq) => keys.findLast((key) => key.seq < seq);

/** Returns the face of the `k`th die that a signature draws. */
async function face(signature, k, sides) {
  const bytes = new Uint8Array(signature.length + 4);
  bytes.set(signature);
  new DataView(bytes.buffer).setUint32(signature.length, k);
  return 1 + Number(BigInt(`0x${await sha256(bytes)}`) % BigInt(sides));
}

/** Returns the faces that draws must have. An amendment uses those in `pool`, by sides, before drawing more. */
function dueFaces(draws, signature, pool) {
  const used = new Map();
  let k = 0;
  const due = draws.map(([sides]) => {
    if (!pool.has(sides)) pool.set(sides, []);
    const faces = pool.get(sides);
    const index = used.get(sides) ?? 0;
    used.set(sides, index + 1);
    if (index === faces.length) faces.push(face(signature, k++, sides));
    return faces[index];
  });
  return Promise.all(due);
}

/** Checks a roll's entry and then those of its rulings. Returns each state that the roll has been in. */
export async function checkRoll(campaign, keys, story) {
  const [roll] = story;
  const statement = [campaign, roll.member, roll.nonce, roll.index, roll.expression];
  const pool = new Map();
  const states = [];
  for (const [number, entry] of story.entries()) {
    const key = keyAt(keys, entry.seq);
    const fault = (what) =>
      new Fault(`Roll #${roll.seq}${number ? `, in entry ${entry.seq},` : ""} ${what}.`, {
        entries: story.map((each) => each.body),
        key: key?.public_key,
      });
    if (states.at(-1)?.voided) throw fault("was ruled on after it had been voided");
    if (number && entry.kind === "void") {
      states.push({ ...states.at(-1), voided: true });
      continue;
    }
    if (entry.kind !== (number ? "amend" : "roll")) throw fault("is not a roll in the ledger");
    const signature = unbase64(entry.signature);
    const message = number ? lines("pbp-amend-v1", ...statement, number) : lines("pbp-roll-v1", ...statement);
    if (!(await key?.signed(signature, message))) throw fault("does not carry the campaign’s signature");
    const worked = evaluate(entry.expression, entry.draws);
    if (!worked) throw fault("records other dice than its expression calls for");

    const due = await dueFaces(entry.draws, signature, pool);
    if (entry.draws.some(([, recorded], n) => recorded !== due[n])) {
      throw fault("records a face that its signature does not give");
    }
    if (worked.total !== entry.total) {
      throw fault(`records a total of ${entry.total}, but its dice give ${worked.total}`);
    }
    states.push({ ...entry, shown: worked.shown, voided: false });
  }
  return states;
}
