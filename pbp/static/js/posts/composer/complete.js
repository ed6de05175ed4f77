// Offers names, tags and commands as they are typed.

import { $, element } from "../../shared/dom.js";
import { write } from "./editing.js";
import { followRoster } from "./roster.js";

const MOST = 6;
const COMMANDS = ["w", "me", "ooc", "r"];
const TAKES_VALUE = ["private", "note", "color", "url", "dice"];

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** What could stand at the caret: the part typed so far, and each choice with what goes before and after the caret. */
function choices(before, after, { names, tags }) {
  const people = (ending) => [...names, "GM"].map((name) => [name, name + ending]);
  let typed;
  if ((typed = before.match(/\[(?:private|note)(?:=| to )(?:[^\[\]\n:]*, ?)?([^\[\]\n,:]*)$/i))) return [typed[1], people("")];
  if ((typed = before.match(/^\/w (?:[^\n:]*, ?)?([^\n,:"]*)$/i))) return [typed[1], people(": ")];
  if ((typed = before.match(/(?:^|\s)@([^\s@]*)$/))) return [typed[1], names.map((name) => [name, `${name} `])];
  if ((typed = before.match(/^(\/[a-z]*)$/i))) return [typed[1], COMMANDS.map((name) => [`/${name}`, `/${name} `])];
  if ((typed = before.match(/(?<![\[\\\w])(\[[a-z]+)$/i)) && !after.startsWith("]")) {
    const pair = (tag) => (TAKES_VALUE.includes(tag) ? [`[${tag}=`, `][/${tag}]`] : [`[${tag}]`, `[/${tag}]`]);
    return [typed[1], tags.map((tag) => [`[${tag}]`, ...pair(tag)])];
  }
  return ["", []];
}

export function startCompleting(box, tags) {
  const words = { names: [], tags };
  const list = $("#completions");
  let offered = [];
  let typed = "";
  let chosen = 0;

  function draw() {
    list.hidden = !offered.length;
    list.replaceChildren(
      ...offered.map(([label], n) => element("li", { id: `choice-${n}`, role: "option", ariaSelected: String(n === chosen) }, label)),
    );
    if (offered.length) box.setAttribute("aria-activedescendant", `choice-${chosen}`);
    else box.removeAttribute("aria-activedescendant");
  }

  function close() {
    offered = [];
    draw();
  }

  function take(n) {
    const [, before, after = ""] = offered[n];
    const start = box.selectionStart - typed.length;
    write(box, start, box.selectionStart, before + after);
    // After a name in a tag, writing goes on inside the passage.
    const caret = start + before.length + (!after && box.value.startsWith("][/", start + before.length) ? 1 : 0);
    box.setSelectionRange(caret, caret);
    offer();
  }

  function offer() {
    const caret = box.selectionStart;
    let all;
    [typed, all] = choices(box.value.slice(Math.max(0, caret - 400), caret), box.value.slice(caret, caret + 1), words);
    const wanted = plain(typed);
    const fits = ([label]) => plain(label) !== wanted && (plain(label).startsWith(wanted) || plain(label).includes(` ${wanted}`));
    offered = document.activeElement === box ? all.filter(fits).slice(0, MOST) : [];
    chosen = 0;
    draw();
  }

  followRoster(({ names }) => {
    if (names.join("\n") === words.names.join("\n")) return;
    words.names = names;
    offer();
  });
  box.setAttribute("aria-autocomplete", "list");
  box.setAttribute("aria-controls", list.id);
  box.addEventListener("input", offer);
  box.addEventListener("blur", close);
  box.addEventListener("click", close);
  box.addEventListener("keydown", (event) => {
    if (!offered.length || event.isComposing || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === "ArrowLeft" || event.key === "ArrowRight" || event.key === "Home") return close();
    if (event.key === "Tab" || event.key === "Enter") take(chosen);
    else if (event.key === "Escape") close();
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      chosen = (chosen + (event.key === "ArrowDown" ? 1 : offered.length - 1)) % offered.length;
      draw();
    } else return;
    event.preventDefault();
  });
  // Pressing must not take the focus, or a phone's keyboard would close.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => event.target !== list && take([...list.children].indexOf(event.target)));
}
