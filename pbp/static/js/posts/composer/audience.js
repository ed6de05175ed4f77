// Works the "To" list. The text is what counts: the list only writes and mirrors its opening.

import { $ } from "../../common/dom.js";
import { write } from "./editing.js";
import { followRoster, setOptions } from "./roster.js";

const ANY_WHISPER = /^\s*\/w(hisper)?\s/i;
const ONE_NAME = /^\/w (?:"([^"\n]*)":?|([^\n:,"]+):|(gm)(?= (?!and |& )))(?!\s*,) ?/i;

/** Keeps the list and the text in step. */
export function startAudience(box) {
  const audience = $("#audience");
  if (!audience) return;

  /** Returns the length of a whisper's opening and its entry in the list, when it names just one. */
  function opening() {
    const [text, ...names] = box.value.match(ONE_NAME) ?? [];
    const name = names.find(Boolean)?.toLowerCase();
    const option = [...audience.options].find(({ value }) => value.toLowerCase() === name);
    if (option) return { length: text.length, value: option.value };
    return { length: 0, value: ANY_WHISPER.test(box.value) ? "…" : "" };
  }

  const mirror = () => (audience.value = opening().value);
  audience.addEventListener("change", () => {
    const { length, value } = opening();
    if (value === "…") {
      // Where other names end is for the server to say, so the writer changes those by hand.
      box.setSelectionRange(0, 2);
    } else {
      write(box, 0, length, audience.value ? `/w "${audience.value}": ` : "");
      box.setSelectionRange(box.value.length, box.value.length);
    }
    box.focus();
    mirror();
  });
  box.addEventListener("input", mirror);

  const fixed = [...audience.options].slice(0, 2).map((option) => [option.value, option.text]);
  followRoster(({ names }) => {
    setOptions(audience, [...fixed, ...names.map((name) => [name, name]), ["…", "some"]]);
    audience.lastElementChild.hidden = true;
    mirror();
  });
}
