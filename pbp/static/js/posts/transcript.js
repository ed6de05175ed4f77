// Puts posts in their places on a scene's page, as the server would on loading it.

import { $, $$, element } from "../shared/dom.js";
import { addThumbs } from "./reactions.js";

const root = $("#transcript");
const list = $("#posts");

// The posts on the page in posting order, which folding hides.
let order = [];
// Replies that came on another page than their parent keep their place, so that none goes unread.
const apart = new Set();
// The posts that the dividers mark as new, by id.
let fresh = new Set();

export const idOf = (article) => article?.id.slice(2);
const indexOf = (id) => order.findIndex((article) => idOf(article) === id);
export const find = (id) => order[indexOf(id)];
export const inOrder = () => order;

function postsOf(page) {
  for (const lead of $$("#posts > .group > [data-parent]:first-child", page)) {
    if (!page.getElementById(`p-${lead.dataset.parent}`)) apart.add(lead.id);
  }
  const ids = $("#posts", page).dataset.order.split(" ");
  return ids.filter((id) => id && !find(id)).map((id) => page.getElementById(`p-${id}`));
}

/** Moves only what is out of place: moving an element loses its focus and selection. */
function fill(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, n) => parent.children[n] === child || parent.insertBefore(child, parent.children[n] ?? null));
}

function newDivider(label) {
  return element("p", { className: "divider" }, label);
}

/** The divider that stands right above a post, if one does. */
export function dividerOf(article) {
  const above = (article.matches(".group > :first-child") ? article.parentElement : article).previousElementSibling;
  return above?.matches(".divider") ? above : null;
}

const isFresh = (article) => fresh.has(idOf(article));

function withDivider(replies) {
  const first = replies.find(isFresh);
  return replies.flatMap((article) => (article === first ? [newDivider("New"), article] : [article]));
}

function foldOf(box, talk, rows) {
  const fold = $(".talk", box) ?? element("details", { className: "talk" }, element("summary"));
  const summary = fold.firstElementChild;
  const label = `${talk.length} out-of-character ${talk.length === 1 ? "reply" : "replies"}`;
  if (summary.textContent !== label) summary.textContent = label;
  fill(fold, [summary, ...rows]);
  return fold;
}

export function unfold(article) {
  article.closest(".talk")?.setAttribute("open", "");
}

/** Puts the dividers above these posts, or above these as well as those that have them. */
export function divide(articles, { keep = false } = {}) {
  fresh = new Set([...(keep ? fresh : []), ...articles.map(idOf)]);
  arrange();
}

/** Added rolls and table talk go with the post that they answer. */
export function arrange() {
  const homes = new Map();
  for (const article of order) {
    let home = apart.has(article.id) ? null : homes.get(article.dataset.parent);
    if (home && article.matches(".attached")) home.posts.push(article);
    else if (home && article.matches(".ooc") && "folds" in root.dataset) home.talk.push(article);
    else home = { posts: [article], talk: [], box: article.matches(".group > :first-child") && article.parentElement };
    homes.set(idOf(article), home);
  }
  const groups = [...new Set(homes.values())];
  const firstFresh = groups.findIndex(({ posts }) => isFresh(posts[0]));
  const rows = groups.flatMap(({ posts: [lead, ...added], talk, box }, n) => {
    // Above the main line's divider, each list of replies has its own.
    const divided = (replies) => (firstFresh < 0 || n < firstFresh ? withDivider(replies) : replies);
    box ||= element("div", { className: "group" });
    fill(box, [lead, ...divided(added), ...(talk.length ? [foldOf(box, talk, divided(talk))] : [])]);
    return n === firstFresh ? [newDivider("New since you last read"), box] : [box];
  });
  fill(list, rows);
  order.filter(isFresh).map(dividerOf).find(Boolean)?.setAttribute("id", "unread");
  addThumbs();
  if (!order.length) return;
  $("#empty")?.remove();
  // The post that a pager counted from may have gone.
  for (const [link, name, article] of [[$("#earlier a"), "before", order[0]], [$("#later a"), "after", order.at(-1)]]) {
    if (link) link.search = link.search.replace(new RegExp(`${name}=.*`), `${name}=${idOf(article)}`);
  }
}

export function remove(id) {
  order = order.filter((article) => idOf(article) !== id);
}

/** `before` is the post that follows an older one; a new one goes at the end. Call `arrange` afterwards. */
export function place(article, { id, is_new, before }) {
  const old = find(id);
  if (old && !is_new) {
    order[indexOf(id)] = article;
    return old.replaceWith(article);
  }
  remove(id);
  const at = before ? indexOf(before) : order.length;
  const onAnotherPage = before ? at < 0 || (at === 0 && $("#earlier")) : $("#later");
  if (!onAnotherPage) order.splice(at, 0, article);
}

/** Adds the posts of the page before or after those that are shown, and returns them. */
export function extend(page, pager) {
  const posts = postsOf(page);
  order = pager.id === "earlier" ? [...posts, ...order] : [...order, ...posts];
  pager.replaceWith(...$$(`#${pager.id}`, page));
  arrange();
  return posts;
}

order = postsOf(document);
