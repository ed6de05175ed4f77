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

let hiding;
export function toast(message) {
  $("#toast").textContent = message;
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("#toast").textContent = ""), 5000);
}
