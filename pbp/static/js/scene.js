import { startComposer } from "./composer.js";
import { $, $$, element, keepingFocus, on, toast } from "./dom.js";
import { recount, redrawFrame } from "./frame.js";
import { markSoon } from "./marks.js";
import { markMentions } from "./mentions.js";
import { fetchPage, parse } from "./net.js";
import { atEnd, spotlight, steadily, toEnd } from "./scroll.js";
import { follow, news } from "./stream.js";
import { arrange, extend, find, place, remove } from "./transcript.js";

const root = $("#transcript");
const spoken = document.body.appendChild(element("p", { className: "unseen", id: "arrivals", ariaLive: "polite" }));

function sceneChanged() {
  if (composer?.isBusy() || $("dialog[open]")) news("This scene has changed. Your draft is kept.", "Load it again");
  else location.reload();
}

/** A post's opening for a screen reader: its rolls in words, and its spoilers left shut. */
function aloud(article) {
  const prose = $(".prose", article).cloneNode(true);
  for (const dice of $$(".roll [aria-label]", prose)) dice.replaceWith(dice.ariaLabel);
  for (const spoiler of $$(".spoiler", prose)) spoiler.replaceWith("(spoiler)");
  return prose.textContent.slice(0, 200);
}

async function apply({ posts, gone, scene_changed }) {
  const following = atEnd();
  const arrivals = [];
  const pins = () => $$("[data-pinned]").map((tag) => tag.closest(".post").id + tag.closest(".post").textContent).join();
  const held = () => $$(".for-gms").length;
  const [pinned, wereHeld] = [pins(), held()];
  const redraw = () => {
    gone.forEach(remove);
    for (const update of posts) {
      const article = $("article", parse(update.html));
      place(article, update);
      if (update.is_new && article.dataset.member !== root.dataset.member) arrivals.push(article);
    }
    arrange();
  };
  steadily(() => keepingFocus(redraw));
  if (following && !$("#later")) toEnd();
  for (const article of arrivals) {
    const speaker = $(".speaker", article).textContent;
    spoken.textContent = `${speaker} posted: ${aloud(article)}`;
    composer?.othersPosted(article);
    const box = article.getBoundingClientRect();
    if (!following || box.bottom < 0) toast(`${speaker} has posted.`);
  }
  markSoon();
  if ($("#desk") && held() !== wereHeld) recount();
  if ((scene_changed || pins() !== pinned) && !(await redrawFrame())) sceneChanged();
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
  const posts = steadily(() => extend(answer.page, pager));
  $("header a", posts.at(pager.id === "later" ? 0 : -1) ?? root)?.focus({ preventScroll: true });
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
markMentions(root);
