// Works the "As" list. A draft keeps its speaker if the list changes, so that no words go out under another name.

import { $ } from "../../common/dom.js";
import { followRoster, setOptions } from "./roster.js";

/** Keeps the list up to date, and returns ways to change the speaker. */
export function startSpeaker(form) {
  const { character: list, text: box } = form.elements;
  const sheet = $("#open-sheet");
  let voices = null;
  let usual;
  const offered = (id) => voices.some(([each]) => each === id);
  const firstCharacter = () => voices.find(([id]) => id)?.[0];

  /** Selects a speaker. One that is not on offer stays as a prompt to choose again. */
  function select(id) {
    // An edit has no list: its post keeps its speaker.
    if (!list) return;
    setOptions(list, offered(id) ? voices : [...voices, [id, "Choose…"]]);
    list.value = id;
    const character = id && offered(id) ? id : firstCharacter();
    sheet.hidden = !character;
    if (character) sheet.setAttribute("href", `${sheet.dataset.sheets}/${character}`);
  }

  const reset = () => select(offered(usual) ? usual : "");
  const isGone = () => Boolean(list) && !offered(list.value);

  followRoster((roster) => {
    const hadNoCharacter = voices && !firstCharacter();
    voices = roster.voices;
    usual = roster.usual;
    if (!box.value.trim() && (hadNoCharacter || isGone())) reset();
    else select(list?.value);
  });
  list?.addEventListener("change", () => select(list.value));
  box.addEventListener("input", () => {
    if (!box.value.trim() && isGone()) reset();
  });

  return {
    isGone,
    reset,
    /** For a draft that was written as somebody. */
    restore: select,
    /** For a button, which may name a character that is not the writer's. */
    speakAs(id) {
      if (offered(id)) select(id);
    },
  };
}
