// Keeps a draft in this browser, through reloads, errors and sign-ins. Its nonce too: a retry must get the same dice.

/** Returns 16 random bytes, in hex. */
export function newNonce() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Returns the store of one draft. Storage can be switched off or full: `save` then returns false. */
export function draftStore(name) {
  const key = `pbp draft ${name}`;

  function load() {
    try {
      return JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  }

  function save(draft) {
    try {
      localStorage.setItem(key, JSON.stringify(draft));
      return true;
    } catch {
      return false;
    }
  }

  /** Removes the draft if it has this text. Another tab may have begun a different one, which must stay. */
  function clear(text) {
    try {
      if (load()?.text === text) localStorage.removeItem(key);
    } catch {}
  }

  return { load, save, clear };
}
