// What this browser keeps about each campaign. Where storage is off or full, it lasts as long as the page.

const unsaved = new Map();

export function recall(what, campaign) {
  const name = `pbp ${what} ${campaign}`;
  try {
    return JSON.parse(unsaved.get(name) ?? localStorage.getItem(name));
  } catch {
    return null;
  }
}

export function keep(what, campaign, value) {
  const [name, text] = [`pbp ${what} ${campaign}`, JSON.stringify(value)];
  try {
    localStorage.setItem(name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
  }
}
