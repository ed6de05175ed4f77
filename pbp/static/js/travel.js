// Carries a draft between devices: its words, never its nonce. Nothing typed here is replaced without asking.

import { element } from "./dom.js";
import { draftStore } from "./draft.js";
import { fetchJson } from "./net.js";

const PAUSE_MS = 1500;
const FIELDS = ["text", "character", "reply_to", "attached", "answers"];

const summary = (draft) => (draft.text.trim() ? JSON.stringify(FIELDS.map((name) => draft[name] ?? "")) : "");

/**
 * `content` is the draft as it stands, `adopt` replaces it, and `remember` stores it with `state()`.
 * `unanswered` says that it was sent and may have arrived: it must then stay here, with its nonce, and only here.
 */
export function startTravel(form, { content, adopt, remember, unanswered, caution }) {
  const { saved: url, thread = "" } = form.dataset;
  // Holds the state while there is no draft to keep it with, so that one deleted offline stays deleted.
  const deleted = draftStore(`${form.dataset.draft} deleted`);
  // The server's version that this page last agreed with, what it said, and the saves that have had no answer.
  let state = deleted.load() ?? { version: 0, agreed: "", tried: [] };
  // Whether there is anything to send, and whether the writer has typed on this page.
  let touched = false;
  let typed = false;
  let asking = false;
  let posting = false;
  let timer;
  let queue = Promise.resolve();
  const inTurn = (work) => (queue = queue.then(work, work));

  function agree(version, agreed) {
    state = { version, agreed, tried: [] };
    deleted.clear();
    remember();
  }

  function ask(other) {
    asking = true;
    const choose = (label, text) => {
      const onclick = () => {
        asking = false;
        caution();
        agree(other.version, summary(other));
        if (text) adopt({ text: text() });
        else adopt(other);
      };
      return element("button", { type: "button", className: "pill", onclick }, label);
    };
    caution(
      "You have a different draft from another device:",
      element("q", { className: "other-draft", dir: "auto" }, other.text),
      choose("Use that one"),
      " ",
      choose("Keep this one", () => content().text),
      " ",
      choose("Keep both", () => `${other.text}\n\n${content().text}`),
    );
  }

  function reconcile(other) {
    if (other.version === state.version || unanswered()) return;
    const [theirs, mine] = [summary(other), summary(content())];
    if (asking) caution();
    asking = false;
    if (theirs === mine || state.tried.includes(theirs)) {
      agree(other.version, theirs);
    } else if (!mine || mine === state.agreed) {
      agree(other.version, theirs);
      adopt(other);
    } else if (theirs) {
      ask(other);
    } else {
      // Words that never left this device are kept, but are not spread until the writer goes on with them.
      if (state.agreed) caution("An earlier form of this draft was sent or cleared on another device.");
      touched = typed;
      agree(other.version, "");
    }
  }

  async function pull() {
    const other = await fetchJson(`${url}?thread=${thread}`);
    if (other.ok) reconcile(other);
  }

  async function push() {
    const draft = content();
    const mine = summary(draft);
    if (!touched || asking || posting || unanswered() || (mine === state.agreed && !state.tried.length)) return;
    // Any one of them may have arrived, and it is likeliest to be among the first.
    state.tried = [...new Set([...state.tried.slice(0, 4), mine])];
    if (mine) remember();
    else deleted.save(state);
    const answer = await fetchJson(url, { ...draft, thread, draft_version: state.version });
    if (answer.newer) {
      reconcile(answer.newer);
      if (answer.newer.version === state.version) await push();
    } else if (answer.ok) {
      agree(state.version + 1, mine);
    }
  }

  const sync = () => inTurn(() => pull().then(push));
  form.elements.text.addEventListener("input", (event) => (typed ||= event.isTrusted));
  document.addEventListener("visibilitychange", () => (document.hidden ? inTurn(push) : sync()));
  addEventListener("focus", sync);
  addEventListener("online", sync);

  return {
    state: () => state,
    start(stored) {
      state = stored ?? state;
      touched ||= Boolean(deleted.load());
      sync();
    },
    changed() {
      touched = true;
      clearTimeout(timer);
      timer = setTimeout(() => inTurn(push), summary(content()) ? PAUSE_MS : 0);
    },
    /** Before posting: lets a save finish, and finds out whether another device has posted these words. */
    hold() {
      posting = true;
      return inTurn(pull);
    },
    /** What a post carries, so that the server blanks the draft in the same transaction. */
    spending: () => ({ thread, draft_version: state.version }),
    /** After posting, or failing to. */
    release() {
      posting = false;
      if (!summary(content())) state.agreed = "";
      sync();
    },
  };
}
