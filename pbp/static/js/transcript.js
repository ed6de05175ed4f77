// Puts posts in their places on a scene's page, as the server would on loading it.

import { $, $$, element } from "./dom.js";

const root = $("#transcript");
const list = $("#posts");
const scroller = $(".scroller");

export const find = (id) => document.getElementById(`p-${id}`);

export function atEnd() {
  return $("#end")?.getBoundingClientRect().top - scroller.getBoundingClientRect().bottom < 60;
}

export function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
}

/** Makes a change without moving what the reader is looking at. */
export function steadily(change) {
  const top = scroller.getBoundingClientRect().top;
  const anchor = $$(".group", list).find((group) => group.getBoundingClientRect().bottom > top);
  const before = anchor?.getBoundingClientRect().top;
  change();
  if (anchor?.isConnected) scroller.scrollTop += anchor.getBoundingClientRect().top - before;
}

const groupOf = (article) => element("div", { className: "group" }, article);

function count(talk) {
  const replies = $$(".post", talk).length;
  $("summary", talk).textContent = `${replies} out-of-character ${replies === 1 ? "reply" : "replies"}`;
  if (!replies) talk.remove();
}

/** Added rolls and table talk go with the post that they answer, when that is on the page. */
function fold(article) {
  const home = find(article.dataset.parent)?.closest(".group");
  if (!home || home.contains(article)) return false;
  const talk = $(".talk", home);
  if (article.matches(".attached")) {
    home.insertBefore(article, talk);
  } else if (article.matches(".ooc") && "folds" in root.dataset) {
    const folded = talk ?? home.appendChild(element("details", { className: "talk" }, element("summary")));
    folded.append(article);
    folded.open = true;
    count(folded);
  } else {
    return false;
  }
  return true;
}

export function remove(id) {
  const article = find(id);
  if (!article) return;
  const [group, talk] = [article.closest(".group"), article.closest(".talk")];
  const led = group.firstElementChild === article;
  article.remove();
  if (talk) count(talk);
  if (led) group.replaceWith(...$$(".post", group).map(groupOf));
}

/** `before` is the post that follows an older one; a new one goes at the end. Returns whether it was placed. */
export function place(article, { id, is_new, before }) {
  const old = find(id);
  if (old && !is_new) {
    old.replaceWith(article);
    return true;
  }
  remove(id);
  const next = before && find(before)?.closest(".group");
  // It belongs on a page that is not loaded.
  if (before ? !next || (next === list.firstElementChild && $("#earlier")) : $("#later")) return false;
  if (!fold(article)) list.insertBefore(groupOf(article), next || null);
  $("#empty")?.remove();
  return true;
}

/** Adds the posts of the page before or after those that are shown. */
export function extend(page, pager) {
  const groups = $$("#posts > .group", page).filter((group) => !document.getElementById(group.firstElementChild.id));
  steadily(() => {
    list[pager.id === "earlier" ? "prepend" : "append"](...groups);
    pager.replaceWith(...$$(`#${pager.id}`, page));
  });
  return groups;
}
