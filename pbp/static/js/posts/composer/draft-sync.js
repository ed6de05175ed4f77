// Syncs a draft between devices: its words and its id, never its nonce. Nothing typed is replaced without asking.
// The server posts each id once, so a draft that one device has posted cannot be posted by another.

import { element } from "../../common/dom.js";
import { draftStore, newNonce } from "./draft.js";
import { fetchJson } from "../../common/net.js";

const PAUSE_MS = 1500;
const FIELDS = ["text", "character", "reply_to", "attached", "answers"];

/** Returns a text that is equal for equal drafts, and empty for a blank one. */
function fingerprint(draft) {
  if (!draft.text.trim()) return "";
  return JSON.stringify(FIELDS.map((name) => draft[name] ?? ""));
}

const quote = (text) => element("q", { className: "other-draft", dir: "auto" }, text);
const linkTo = (post) => element("a", { href: post.url }, "See that post");

/**
 * Starts keeping the composer's draft in step with the server's.
 * `content` is the draft as it stands, `adopt` replaces it, and `remember` stores it with `state()`.
 * `unanswered` says that it was sent and may have arrived: it must stay here, with its nonce, until sent again.
 */
export function startDraftSync(form, { content, adopt, remember, unanswered, caution }) {
  const { saved: url, thread } = form.dataset;
  // Holds the state while there is no draft to keep it with, so that one deleted offline stays deleted.
  const deleted = draftStore(`${form.dataset.draft} deleted`);
  // The draft's id, the server's version that this page last agreed with, what it said, and the unanswered saves.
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

  function enqueue(work) {
    queue = queue.then(work, work);
    return queue;
  }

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

  /** Replaces this draft with the server's. */
  function take(other) {
    agree(other.version, fingerprint(other), other.id);
    adopt(other);
    if (other.posted[other.id]) askAboutPosted(other, other.posted[other.id]);
  }

  function askWhichDraft(other) {
    const keep = (text, id) => {
      agree(other.version, fingerprint(other), id);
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

  /** Asks what to do with words that were never posted, when another version of them was. */
  function askAboutPosted(other, post) {
    // Whether the server holds nothing that this page has not seen.
    const known = ["", fingerprint(content()), state.agreed, ...state.tried].includes(fingerprint(other));
    const discard = () => {
      if (!known) return take(other);
      agree(other.version, fingerprint(other), "");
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
    const mine = fingerprint(content());
    const sameWords = content().text.trim() === post.text.trim();
    // The writer went on from exactly these words elsewhere.
    const superseded = mine === state.agreed && mine !== fingerprint(other);
    if (!sameWords && !superseded) return askAboutPosted(other, post);
    dismiss();
    take(other);
    if (question) return;
    told = true;
    caution(
      "That draft has been posted already. ",
      linkTo(post),
      other.text ? ". The words above are a newer draft." : "",
    );
  }

  function merge(other) {
    const theirs = fingerprint(other);
    const mine = fingerprint(content());
    dismiss();
    if (theirs === mine || state.tried.includes(theirs)) {
      const ownId = mine ? state.id : "";
      agree(other.version, theirs, other.id || ownId);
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

  /** Deals with what the server holds. Returns whether this page's draft turned out to have been posted. */
  function reconcile(other) {
    if (unanswered()) return false;
    const post = other.posted[state.id];
    if (post && fingerprint(content())) {
      settlePosted(other, post);
      return true;
    }
    if (post) state.id = "";
    if (other.version !== state.version) merge(other);
    return false;
  }

  async function pull() {
    const other = await fetchJson(`${url}?${new URLSearchParams({ thread, draft_id: state.id })}`);
    if (!other.ok) return false;
    return reconcile(other);
  }

  const origin = () => ({ thread, draft_id: state.id, draft_version: state.version });

  async function push() {
    const draft = content();
    const mine = fingerprint(draft);
    if (!touched || question || posting || unanswered()) return;
    if (mine === state.agreed && !state.tried.length) return;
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

  const sync = () => enqueue(() => pull().then(push));
  form.elements.text.addEventListener("input", (event) => {
    if (event.isTrusted) typed = true;
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) enqueue(push);
    else sync();
  });
  addEventListener("focus", sync);
  addEventListener("online", sync);

  return {
    state: () => state,
    /** What a post carries, so that the server uses the draft up in the same transaction. */
    origin,
    start(stored) {
      state = { ...state, ...stored };
      if (deleted.load()) touched = true;
      sync();
    },
    changed() {
      const blank = !fingerprint(content());
      const discard = blank ? question?.discard : null;
      if (told || discard) dismiss();
      // Emptying the box is one way to answer.
      if (discard) discard();
      touched = true;
      clearTimeout(timer);
      timer = setTimeout(() => enqueue(push), blank ? 0 : PAUSE_MS);
    },
    /** Lets a save finish. Returns whether the draft has been posted, in which case the writer is told. */
    beforePosting() {
      posting = true;
      return enqueue(pull);
    },
    /** The server has refused the draft as posted. Returns whether the writer could be told what became of it. */
    refused() {
      // The writer meant to post exactly these words, so no other version supersedes them.
      state.agreed = "";
      return enqueue(pull);
    },
    /** The draft has been posted from here. */
    posted() {
      dismiss();
      state = { ...state, id: "", agreed: "" };
    },
    /** Syncs again, whether or not the post went through. */
    afterPosting() {
      posting = false;
      sync();
    },
  };
}
