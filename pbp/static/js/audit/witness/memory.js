// Stores what this browser knows of each campaign. Where storage is off or full, it lasts as long as the page.

const unsaved = new Map();

/** Returns a stored value, or null. */
export function load(what, campaign) {
  const name = `pbp ${what} ${campaign}`;
  try {
    return JSON.parse(unsaved.get(name) ?? localStorage.getItem(name));
  } catch {
    return null;
  }
}

/** Stores a value. */
export function store(what, campaign, value) {
  const name = `pbp ${what} ${campaign}`;
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
  }
}
