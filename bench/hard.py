"""The cases of `bench.scale --hard`: the heaviest single requests that the stated limits allow.

Every text is new, so that no cache has seen it.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial

from bench.stopwatch import Case, Request
from bench.years import Played, prose
from pbp.dice.limits import MAX_POST_DICE, MAX_POST_ROLLS
from pbp.markup.limits import MAX_LENGTH, MAX_MARKS, MAX_PASSAGES, MAX_TAGS
from pbp.moderation.commands import MAX_AT_ONCE
from pbp.posts.commands import MAX_REVISIONS
from pbp.posts.transcript import PAGE

chance = random.Random(0)


def ordinary() -> str:
    """Returns a post of 40 words and a roll."""
    return f"{prose(chance, 40)} [[1d20]]"


def hardest(secret: bool = False) -> str:
    """Returns a post with as many rolls, dice, tags and characters as are allowed, and nearly as many marks."""
    dice_per_roll = MAX_POST_DICE // MAX_POST_ROLLS
    parts = [f"[[{dice_per_roll}d20kh{number % 19 + 1}+{number}]]" for number in range(MAX_POST_ROLLS)]
    parts += ["[b]hey[/b]"] * (MAX_TAGS // 2 - MAX_PASSAGES)
    if secret:
        passages = [f"[private={name}]hush[/private]" for name in ("Wren", "Odo", "Ilse", "Sable")]
        parts += passages * (MAX_PASSAGES // len(passages))
    parts += ["*a **b** c* `d` [e](https://example.com)"] * ((MAX_MARKS - 1500) // 12)
    chance.shuffle(parts)
    text = ""
    for number, part in enumerate(parts):
        separator = "\n\n" if number % 5 == 0 else " "
        text += f"{part} {prose(chance, 6)}{separator}"
    return (text + prose(chance, MAX_LENGTH // 4))[:MAX_LENGTH]


def _form(secret: bool, table: Played, **fields: str) -> Request:
    """Returns the request that sends the hardest post from the composer."""
    text = hardest(secret)

    def send() -> None:
        response = table.player.send(f"/s/{table.scene}/posts", text=text, character=table.player.character, **fields)
        assert response.status_code < 400, response.text

    return send


def _page(secret: bool, path: str, scenes: dict[object, str], table: Played) -> Request:
    """Returns the request that reads a page of the hardest posts. `scenes` remembers where they were posted."""
    if (table, secret) not in scenes:
        scenes[table, secret] = table.open_scene("Heavy going")
        for _ in range(PAGE):
            table.player.post(scenes[table, secret], hardest(secret))
    address = path.format(scene=scenes[table, secret], id=table.id)
    if address.startswith("/api"):
        return partial(table.player.api, "GET", address.removeprefix("/api"))
    return partial(table.player.page, address)


def _moderate(action: str, text: Callable[[], str], posts: int, table: Played) -> Request:
    """Makes a thread of that many posts, and returns the request for a moderation action on it."""
    scene = table.open_scene("Here")
    other = table.open_scene("There")
    first = table.player.post(scene, text())["id"]
    last = first
    for _ in range(posts - 1):
        last = table.player.post(scene, text(), reply_to=first)["id"]
    fields = {"move": {"scene": other}, "strike": {"through": last}, "reveal": {"passage": 0}}.get(action, {})
    return partial(table.gm.api, "POST", f"/posts/{first}/{action}", reason="Because", **fields)


def _lock_longest(table: Played) -> Request:
    """Returns the request that locks or unlocks the campaign's longest thread."""
    action = "unlock" if "locked" in table.gm.api("GET", f"/posts/{table.root}")["flags"] else "lock"
    return partial(table.gm.api, "POST", f"/posts/{table.root}/{action}")


def _edit(table: Played) -> Request:
    """Returns the request that rewords every secret in the hardest post."""
    post = table.player.post(table.scene, hardest(secret=True))
    return partial(table.player.api, "PATCH", f"/posts/{post['id']}", text=post["text"].replace("hush", "hark"))


def _history(words: int, table: Played) -> Request:
    """Edits a post as often as is allowed, and returns the request for its history."""
    text = prose(chance, words)
    post = table.player.post(table.scene, text)["id"]
    for number in range(MAX_REVISIONS - 1):
        table.player.api("PATCH", f"/posts/{post}", text=f"{number} {text} {number}")
    return partial(table.player.page, f"/p/{post}/history")


def cases() -> Iterator[Case]:
    """Yields every case."""
    scenes: dict[object, str] = {}
    for secret, kind in ((False, "hardest post"), (True, f"hardest post with {MAX_PASSAGES} secrets")):
        yield f"preview the {kind}", partial(_form, secret, preview="1")
        yield f"send the {kind}", partial(_form, secret)
    yield "edit it", _edit
    for action in ("hide", "erase", "reveal", "move"):
        yield f"{action} it", partial(_moderate, action, partial(hardest, secret=True), 1)
    for action in ("strike", "move", "lock"):
        yield f"{action} {MAX_AT_ONCE} posts", partial(_moderate, action, ordinary, MAX_AT_ONCE)
    yield "lock the longest thread", _lock_longest
    yield f"history of {MAX_REVISIONS} versions of 1,000 words", partial(_history, 1000)
    for secret, kind in ((False, "hardest posts"), (True, "hardest posts with secrets")):
        for path in ("/s/{scene}", "/api/scenes/{scene}/posts", "/c/{id}/search?q=hey"):
            yield f"{PAGE} {kind}: {path}", partial(_page, secret, path, scenes)
