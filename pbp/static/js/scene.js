import { startComposer } from "./composer.js";
import { $, $$, element, on, toast } from "./dom.js";
import { markSoon } from "./marks.js";
import { fetchPage, parse } from "./net.js";
import { follow, news } from "./stream.js";
import { atEnd, extend, find, place, remove, steadily, toEnd } from "./transcript.js";

const root = $("#transcript");
const spoken = document.body.appendChild(element("p", { className: "unseen", id: "arrivals", ariaLive: "polite" }));

function sceneChanged() {
  if (composer?.isBusy() || $("dialog[open]")) news("This scene has changed. Your draft is kept.", "Load it again");
  else location.reload();
}

async function apply({ posts, gone, scene_changed }) {
  const following = atEnd();
  const arrivals = [];
  const pins = () => $$("[data-pinned]").map((tag) => tag.closest(".post").id + tag.closest(".post").textContent).join();
  const pinned = pins();
  steadily(() => {
    gone.forEach(remove);
    for (const update of posts) {
      const article = $("article", parse(update.html));
      const placed = place(article, update);
      if (update.is_new && placed) root.dataset.last = update.id;
      if (update.is_new && article.dataset.member !== root.dataset.member) arrivals.push(article);
    }
  });
  if (following && !$("#later")) toEnd();
  for (const article of arrivals) {
    const speaker = $(".speaker", article).textContent;
    spoken.textContent = `${speaker} posted: ${$(".prose", article).textContent.slice(0, 200)}`;
    composer?.othersPosted(speaker);
    const box = article.getBoundingClientRect();
    if (!following || box.bottom < 0) toast(`${speaker} has posted.`);
  }
  markSoon();
  if (scene_changed) sceneChanged();
  else if (pins() !== pinned) $("#pins").replaceWith($("#pins", (await fetchPage(location.href)).page) ?? $("#pins"));
}

function spotlight(article) {
  $(".found")?.classList.remove("found");
  if (article.closest(".talk")) article.closest(".talk").open = true;
  article.classList.add("found");
  article.scrollIntoView({ block: "nearest" });
  setTimeout(() => article.classList.remove("found"), 2500);
}

const catchUp = follow(root, { apply, stale: sceneChanged });
const composer = startComposer({
  catchUp,
  async posted({ id, url }) {
    await catchUp();
    if (!find(id)) return location.assign(url);
    find(id).scrollIntoView({ block: "nearest" });
    if (find(id).closest(".group") === $("#posts").lastElementChild) toEnd();
  },
});

on("click", ".pager a[rel]", async (event, link) => {
  event.preventDefault();
  const pager = link.parentElement;
  const answer = await fetchPage(link.href).catch(() => null);
  if (!answer?.ok) return location.assign(link.href);
  if (!pager.isConnected) return;
  if (pager.id === "later") root.dataset.last = $("#transcript", answer.page).dataset.last ?? root.dataset.last;
  const groups = extend(answer.page, pager);
  $("header a", groups.at(pager.id === "later" ? 0 : -1) ?? root)?.focus({ preventScroll: true });
});

on("click", "a.parent", (event, link) => {
  const parent = find(link.closest(".post").dataset.parent);
  if (!parent) return;
  event.preventDefault();
  spotlight(parent);
});

const unread = $("#unread");
if (unread && !location.hash && unread.getBoundingClientRect().top < $(".scroller").getBoundingClientRect().top) {
  unread.scrollIntoView({ block: "start" });
}
markSoon();
