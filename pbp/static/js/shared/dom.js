export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Listens on the document, so that it also serves elements that arrive later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    const newTab = type === "click" && (event.ctrlKey || event.metaKey || event.shiftKey);
    if (target && !newTab && !event.defaultPrevented) handle(event, target);
  });
}

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export function announce(name, detail) {
  return document.dispatchEvent(new CustomEvent(name, { detail, cancelable: true }));
}

/** Makes a change that draws things anew, and puts the keyboard back on its control, or else on the post that held it. */
export function keepingFocus(change) {
  const focused = document.activeElement;
  const home = focused.parentElement?.closest("[id]")?.id;
  const result = change();
  if (focused.isConnected && document.activeElement === focused) return result;
  const target = (control) => control.getAttribute("href") ?? control.getAttribute("formaction") ?? control.textContent;
  const controls = $$("a, button, summary", document.getElementById(home) ?? element("p"));
  (controls.find((control) => target(control) === target(focused)) ?? controls[0])?.focus({ preventScroll: true });
  return result;
}

let hiding;
export function toast(message) {
  $("#toast").textContent = message;
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("#toast").textContent = ""), 5000);
}
