// A draft outlives reloads, errors and sign-ins. So does its nonce: a retry must get the same dice.

export function newNonce() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Storage can be switched off or full. Writing goes on, and `save` says that it failed. */
export function draftStore(name) {
  const key = `pbp draft ${name}`;
  const attempt = (work, otherwise) => {
    try {
      return work();
    } catch {
      return otherwise;
    }
  };
  const load = () => attempt(() => JSON.parse(localStorage.getItem(key)), null);
  return {
    load,
    save: (draft) => attempt(() => localStorage.setItem(key, JSON.stringify(draft)) ?? true, false),
    /** Another tab may have begun a different draft under this name, which must stay. */
    clear: (text) => attempt(() => load()?.text === text && localStorage.removeItem(key)),
  };
}
