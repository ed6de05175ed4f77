// Previewing and sending. The nonce leaves this page only after a preview of exactly the text that it is sent with.

import { startAudience } from "./audience.js";
import { startCompleting } from "./complete.js";
import { draftStore, newNonce } from "./draft.js";
import { $, $$, element, on } from "./dom.js";
import { applyFix, insert, startEditing } from "./editing.js";
import { fetchJson } from "./net.js";
import { startPicker } from "./picker.js";
import { startTravel } from "./travel.js";
import { hold, taken } from "./witness/promises.js";

const PAUSE_MS = 350;
const FIELDS = ["text", "character", "reply_to", "attached", "answers", "base"];

/** Where writing has been stopped, as in a scene that closed, a draft can still be copied. */
function showStranded() {
  const notice = $(".barred");
  const draft = notice && draftStore(notice.dataset.draft).load();
  if (draft) notice.append(element("textarea", { value: draft.text, readOnly: true, ariaLabel: "Your unsent draft", dir: "auto" }));
}

export function startComposer({ catchUp, posted }) {
  const form = $("#composer");
  if (!form) return showStranded();
  const fields = form.elements;
  const box = fields.text;
  const store = draftStore(form.dataset.draft);
  const verb = $("#send").textContent;
  const start = { character: fields.character?.value, reply_to: fields.reply_to.value, replying: $(".replying span").textContent.replace(/^(Adding to|Answering)/, "Replying to") };
  const content = () => Object.fromEntries(FIELDS.filter((name) => fields[name]).map((name) => [name, fields[name].value]));
  const key = () => JSON.stringify(content());

  let nonce = newNonce();
  let sent = null;
  let promised = null;
  let saved = box.value;
  let seen = null;
  let timer;
  let sending = false;
  let previewOpen = null;
  // Who posted while this was being written, by post.
  const meanwhile = new Map();

  const travel = form.dataset.saved ? startTravel(form, { content, adopt, caution, remember: save, unanswered: () => sent === key() }) : null;

  /** Takes over a draft from another device, under a nonce of its own. */
  function adopt(other) {
    [nonce, sent, box.value] = [newNonce(), null, other.text];
    if (other.reply_to) replyTo(other.reply_to, other.replying, other.attached, other.answers);
    else if ("reply_to" in other) replyTo(start.reply_to, start.replying);
    if (other.text) speakAs(other.character);
    box.dispatchEvent(new Event("input"));
  }

  function save() {
    const draft = { ...content(), nonce, sent, travel: travel?.state(), promised, replying: $(".replying span").textContent };
    const blank = !box.value.trim() || (fields.base.value && box.value === box.defaultValue && !form.dataset.resubmitted);
    if (blank) store.clear(saved);
    $("#saved").textContent = blank ? "" : store.save(draft) ? "Draft saved" : "This browser cannot keep drafts";
    saved = box.value;
  }

  function caution(...parts) {
    $("#caution").replaceChildren(...parts);
  }

  function replyTo(id, label, attached = "", answers = "") {
    fields.answers.value = answers;
    fields.reply_to.value = id;
    fields.attached.value = attached;
    $(".replying span").textContent = label;
    $(".replying").hidden = !id;
    $("[data-cancel]").hidden = id === start.reply_to && !attached;
  }

  function speakAs(character) {
    if ([...(fields.character?.options ?? [])].some((option) => option.value === character)) fields.character.value = character;
    const sheet = $("#open-sheet");
    if (sheet && fields.character.value) sheet.pathname = sheet.pathname.replace(/[^/]+$/, fields.character.value);
  }

  /** A button only writes a token: the roll is previewed and posted like any other. */
  function addToken(character, token) {
    $("#panel").close();
    $(":popover-open")?.hidePopover();
    speakAs(character);
    insert(box, `[[${token}]]`);
    preview();
  }

  function show({ html = "", rolls = 0 }) {
    const pressed = $$("#feedback button").indexOf(document.activeElement);
    $("#feedback").innerHTML = html;
    $$("#feedback button")[pressed]?.focus();
    const preview = $("#feedback .preview");
    if (preview) preview.open = previewOpen ?? (rolls > 0 && matchMedia("(width >= 52rem)").matches);
    box.ariaInvalid = $("#feedback .refusal") ? "true" : null;
    $("#send").replaceChildren(verb, rolls ? element("span", { className: "wide" }, " and roll") : "");
    $("#send").ariaLabel = rolls ? `${verb} and roll` : null;
  }

  /** The preview of the draft as it stands, asked for once. */
  function preview() {
    clearTimeout(timer);
    if (seen?.key === key()) return seen.answer;
    const asked = { key: key() };
    seen = asked;
    asked.answer = fetchJson(form.action, { ...content(), preview: 1 }).then((answer) => {
      if (seen === asked && asked.key === key()) show(answer);
      // A refusal may pass by itself, as when a GM reopens the scene.
      if (!answer.ok && seen === asked) seen = null;
      return answer;
    });
    return asked.answer;
  }

  function changed() {
    save();
    travel?.changed();
    clearTimeout(timer);
    // A fix counts characters in the text that it was offered for.
    for (const fix of form.querySelectorAll("[name=fix]")) fix.ariaDisabled = "true";
    seen = null;
    if (box.value.replace(/^\/w "[^"]*":|^\/\w*/, "").trim()) {
      timer = setTimeout(preview, PAUSE_MS);
    } else {
      show({});
      meanwhile.clear();
      caution();
    }
  }

  function explain(answer) {
    if (answer.html) show(answer);
    else if (answer.status === 401) caution(`${answer.message} `, element("a", { href: location.pathname + location.search }, "Sign in"));
    else if (answer.status === 404 && fields.reply_to.value) caution("The post that you are replying to is no longer here. Your draft is kept.");
    else caution(`${answer.message} Your draft is kept, and sending it again cannot post it twice.`);
    // The host has seen this nonce, so it must not be used with whatever has changed since.
    if (["nonce", "changed"].includes(answer.code)) [nonce, sent] = [newNonce(), null];
    if (answer.code === "changed") {
      caution(`${answer.message} Look at the new preview, then press ${verb} again.`);
      [seen, previewOpen] = [null, true];
      preview();
    }
    if (answer.base) fields.base.value = answer.base;
    save();
  }

  async function send() {
    caution();
    const [draft, previewed] = [content(), key()];
    // What may have arrived already is only sent again: the server then answers with the first result.
    if (sent !== previewed) {
      const [answer, wasPosted] = await Promise.all([preview(), travel?.hold(), catchUp()]);
      if (wasPosted) return;
      if (key() !== previewed) return caution("This draft was changed or cleared on another device, so nothing was posted from here.");
      if (!answer.ok) return explain(answer);
      if (answer.rolls && meanwhile.size) {
        const names = new Intl.ListFormat("en").format(new Set(meanwhile.values()));
        caution(`${names} posted while you wrote. No dice are thrown yet: have a look, then press ${verb} again.`);
        document.getElementById([...meanwhile.keys()][0])?.scrollIntoView({ block: "nearest" });
        return meanwhile.clear();
      }
      promised = hold(answer.promise, nonce);
    }
    sent = previewed;
    save();
    const answer = await fetchJson(form.action, { ...draft, ...travel?.origin(), nonce, previewed: promised.seal });
    if (answer.code === "posted") {
      [nonce, sent] = [newNonce(), null];
      save();
      if (await travel.refused()) return;
    }
    if (!answer.ok) return explain(answer);
    taken(promised, nonce, answer.id);
    travel?.spent();
    [nonce, sent, box.value] = [newNonce(), null, ""];
    // A GM who rolled for somebody goes back to their own voice.
    if (draft.answers) speakAs(start.character);
    replyTo(start.reply_to, start.replying);
    box.dispatchEvent(new Event("input"));
    await posted(answer);
  }

  /** An edit that was left unsaved must not pass for the post as it stands. */
  function offerDiscard(draft) {
    const { defaultValue: text } = box;
    const { value: base } = fields.base;
    const discard = () => {
      [box.value, fields.base.value] = [text, base];
      caution();
      changed();
      box.focus();
    };
    caution(
      `This is an edit that you did not save.${draft.base === base ? "" : " The post has changed since."} `,
      element("button", { type: "button", className: "pill", onclick: discard }, "Discard it"),
    );
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (event.submitter?.name === "fix") return event.submitter.ariaDisabled || (applyFix(box, event.submitter), preview());
    if (sending) return;
    const lock = (locked) => {
      sending = box.readOnly = locked;
      $("#send").ariaDisabled = locked ? "true" : null;
    };
    lock(true);
    await send().finally(() => lock(false));
    travel?.release();
  });
  box.addEventListener("input", changed);
  fields.character?.addEventListener("change", () => {
    speakAs(fields.character.value);
    changed();
  });
  on("click", "button.pill[name=insert]", (event, button) => {
    event.preventDefault();
    addToken(...button.value.split(/ (.*)/s));
  });
  on("click", "a[data-answers]", (event, link) => {
    event.preventDefault();
    const [asked, article] = [new URL(link.href).searchParams, link.closest(".post")];
    if (sending) return;
    // An answer holds one roll, so a second button takes the place of the first.
    if (fields.answers.value) box.value = box.value.replace(/ ?\[\[.*?\]\]+/, "");
    replyTo(article.id.slice(2), `Answering ${$(".speaker", article).textContent}`, "1", asked.get("answers"));
    addToken(asked.get("character"), asked.get("token"));
  });
  on("click", ".preview > summary", (_, summary) => (previewOpen = !summary.parentElement.open));
  on("click", "[data-cancel]", () => {
    replyTo(start.reply_to, start.replying);
    changed();
    box.focus();
  });
  on("click", "a[data-reply]", (event, link) => {
    if (fields.base.value || sending) return;
    event.preventDefault();
    $("#panel").close();
    const [article, menu] = [link.closest(".post"), link.closest(".menu")];
    const speaker = menu?.dataset.speaker ?? $(".speaker", article).textContent;
    const attached = link.dataset.reply ? "1" : "";
    replyTo(menu?.dataset.post ?? article.id.slice(2), `${attached ? "Adding to" : "Replying to"} ${speaker}`, attached);
    if (attached) speakAs(menu.dataset.character);
    box.focus();
    if (link.dataset.quote) insert(box, `${box.value.trim() ? "\n\n" : ""}${link.dataset.quote.trimEnd()}\n\n`);
    changed();
    if (link.dataset.reply === "roll") $("#pick-dice").click();
  });

  startEditing(box);
  startAudience(box);
  startCompleting(box, { names: JSON.parse(form.dataset.names), tags: form.dataset.tags.split(" ") });
  startPicker(box);

  const draft = store.load();
  replyTo(fields.reply_to.value, $(".replying span").textContent, fields.attached.value, fields.answers.value);
  if (draft && !form.dataset.resubmitted) {
    if (draft.base) offerDiscard(draft);
    box.value = draft.text;
    ({ nonce, sent, promised } = draft);
    fields.base.value = draft.base;
    speakAs(draft.character);
    replyTo(draft.reply_to, draft.replying, draft.attached, draft.answers);
    box.dispatchEvent(new Event("input"));
  } else if (box.value) {
    preview();
  }
  travel?.start(draft?.travel);
  if (location.hash === "#composer") box.focus();

  return {
    isBusy: () => Boolean(box.value.trim()),
    othersPosted: (article) => box.value.trim() && meanwhile.set(article.id, $(".speaker", article).textContent),
  };
}
