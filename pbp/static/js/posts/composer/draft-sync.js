// Carries a draft between devices: its words and its id, never its nonce. Nothing typed here is replaced without asking.
// The server posts each id once, so a draft that one device has posted cannot be posted by another.

import { element } from "../../shared/dom.js";
import { draftStore, newNonce } from "./draft.js";
import { fetchJson } from "../../shared/net.js";

const PAUSE_MS = 1500;
const FIELDS = ["text", "character", "reply_to", "attached", "answers"];

const summary = (draft) => (draft.text.trim() ? JSON.stringify(FIELDS.map((name) => draft[name] ?? "")) : "");
const quote = (text) => element("q", { className: "other-draft", dir: "auto" }, text);
const linkTo = (post) => element("a", { href: post.url }, "See that post");

/**
 * `content` is the draft as it stands, `adopt` replaces it, and `remember` stores it with `state()`.
 * `unanswered` says that it was sent and may have arrived: it must then stay here, with its nonce, until it is sent again.
 */
export function startTravel(form, { content, adopt, remember, unanswered, caution }) {
  const { saved: url, thread } = form.dataset;
  // Holds the state while there is no draft to keep it with, so that one deleted offline stays deleted.
  const deleted = draftStore(`${form.dataset.draft} deleted`);
  // The draft's id, the server's version that this page last agreed with, what it said, and the saves that have had no answer.
  // The id outlasts an empty box, because the words may be pasted back.
  let state = { id: "", version: 0, agreed: "", tried: [], ...deleted.load() };
  // Whether there is anything to send, and whether the writer has typed on this page.
  let touched = false;
  let typed = false;
  // What the writer has been asked and has not answered, and whether they have been told something that typing ends.
  let question = null;
  let told = false;
  let posting = false;
  let timer;
  let queue = Promise.resolve();
  const inTurn = (work) => (queue = queue.then(work, work));

  function agree(version, agreed, id) {
    state = { id, version, agreed, tried: [] };
    deleted.clear();
    remember();
  }

  function dismiss() {
    if (question || told) caution();
    question = null;
    told = false;
  }

  function choice(label, act) {
    const onclick = () => {
      dismiss();
      act();
      form.elements.text.focus();
    };
    return element("button", { type: "button", className: "pill", onclick }, label);
  }

  /** Puts the server's draft in place of this one. */
  function take(other) {
    agree(other.version, summary(other), other.id);
    adopt(other);
    if (other.posted[other.id]) askAboutPosted(other, other.posted[other.id]);
  }

  function askWhichDraft(other) {
    const keep = (text, id) => {
      agree(other.version, summary(other), id);
      adopt({ text });
    };
    question = {};
    caution(
      "You have a different draft from another device:",
      quote(other.text),
      choice("Use that one", () => take(other)),
      " ",
      choice("Keep this one", () => keep(content().text, state.id)),
      " ",
      choice("Keep both", () => keep(`${other.text}\n\n${content().text}`, other.id)),
    );
  }

  /** These words were never posted, but another version of them was. */
  function askAboutPosted(other, post) {
    // Whether the server holds nothing that this page has not seen.
    const known = ["", summary(content()), state.agreed, ...state.tried].includes(summary(other));
    const discard = () => {
      if (!known) return take(other);
      agree(other.version, summary(other), "");
      adopt({ text: "", reply_to: "" });
    };
    const keep = () => {
      agree(known ? other.version : state.version, "", "");
      adopt({ text: content().text });
      if (!known) askWhichDraft(other);
    };
    question = { discard };
    caution(
      "Another version of this draft has been posted, but not the words above. ",
      linkTo(post),
      quote(post.text),
      choice("Discard these words", discard),
      " ",
      choice("Keep them as a new draft", keep),
    );
  }

  function settlePosted(other, post) {
    const mine = summary(content());
    const sameWords = content().text.trim() === post.text.trim();
    // The writer went on from exactly these words elsewhere.
    const superseded = mine === state.agreed && mine !== summary(other);
    if (!sameWords && !superseded) return askAboutPosted(other, post);
    dismiss();
    take(other);
    if (question) return;
    told = true;
    caution("That draft has been posted already. ", linkTo(post), other.text && ". The words above are a newer draft.");
  }

  function merge(other) {
    const [theirs, mine] = [summary(other), summary(content())];
    dismiss();
    if (theirs === mine || state.tried.includes(theirs)) {
      agree(other.version, theirs, other.id || (mine && state.id));
    } else if (!mine || mine === state.agreed) {
      take(other);
    } else if (theirs) {
      askWhichDraft(other);
    } else {
      // Words that never left this device are kept, but are not spread until the writer goes on with them.
      if (state.agreed) caution("An earlier version of this draft was cleared on another device.");
      touched = typed;
      agree(other.version, "", state.id);
    }
  }

  /** Deals with what the server holds. Answers whether this page's draft turned out to have been posted. */
  function reconcile(other) {
    if (unanswered()) return false;
    const post = other.posted[state.id];
    if (post && summary(content())) {
      settlePosted(other, post);
      return true;
    }
    if (post) state.id = "";
    if (other.version !== state.version) merge(other);
    return false;
  }

  async function pull() {
    const other = await fetchJson(`${url}?${new URLSearchParams({ thread, draft_id: state.id })}`);
    return other.ok && reconcile(other);
  }

  const origin = () => ({ thread, draft_id: state.id, draft_version: state.version });

  async function push() {
    const draft = content();
    const mine = summary(draft);
    if (!touched || question || posting || unanswered() || (mine === state.agreed && !state.tried.length)) return;
    // Any one of them may have arrived, and it is likeliest to be among the first.
    state.tried = [...new Set([...state.tried.slice(0, 4), mine])];
    if (mine) {
      // Random like a nonce, but unrelated to the one that this page holds.
      state.id ||= newNonce();
      remember();
    } else {
      deleted.save(state);
    }
    const answer = await fetchJson(url, { ...draft, ...origin() });
    if (answer.newer) {
      reconcile(answer.newer);
      if (answer.newer.version === state.version) await push();
    } else if (answer.ok) {
      agree(state.version + 1, mine, state.id);
    }
  }

  const sync = () => inTurn(() => pull().then(push));
  form.elements.text.addEventListener("input", (event) => (typed ||= event.isTrusted));
  document.addEventListener("visibilitychange", () => (document.hidden ? inTurn(push) : sync()));
  addEventListener("focus", sync);
  addEventListener("online", sync);

  return {
    state: () => state,
    /** What a post carries, so that the server uses the draft up in the same transaction. */
    origin,
    start(stored) {
      state = { ...state, ...stored };
      touched ||= Boolean(deleted.load());
      sync();
    },
    changed() {
      const blank = !summary(content());
      const discard = blank && question?.discard;
      if (told || discard) dismiss();
      // Emptying the box is one way to answer.
      if (discard) discard();
      touched = true;
      clearTimeout(timer);
      timer = setTimeout(() => inTurn(push), blank ? 0 : PAUSE_MS);
    },
    /** Before posting: lets a save finish. Answers whether the draft has been posted, in which case the writer is told. */
    hold() {
      posting = true;
      return inTurn(pull);
    },
    /** The server has refused the draft as posted. Answers whether the writer could be told what became of it. */
    refused() {
      // The writer meant to post exactly these words, so no other version supersedes them.
      state.agreed = "";
      return inTurn(pull);
    },
    /** The draft has been posted from here. */
    spent() {
      dismiss();
      state = { ...state, id: "", agreed: "" };
    },
    /** After posting, or failing to. */
    release() {
      posting = false;
      sync();
    },
  };
}
