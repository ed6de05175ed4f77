"""Through any run of legal acts, each label names exactly the readers, and each undo restores what everybody saw."""

import os
import re
from collections import defaultdict
from html import unescape
from random import Random

import pytest

from tests.secrets.random_play import Game
from tests.support.browser import sqlite_only
from tests.support.labels import names_in

SEEDS = range(int(os.environ.get("PBP_TEST_GAMES", "4")))
STEPS = 45
MOVES = [name for name in vars(Game) if name.startswith(("act_", "undo_"))]
# A passage's label, and the word that it starts with.
PASSAGE = re.compile(r'class="private-label">(Only[^<]*)<.*?\b(w\d+)', re.DOTALL)


def listed(person, path, name):
    response = person.call("GET", path)
    return response.json[name] if response.status_code == 200 else []


def view(game, person):
    """All that somebody reads. A move puts a post at the end of its scene, so the order is left out."""
    path = game.table.path
    posts = [post for scene in game.scenes for post in listed(person, f"/scenes/{scene}/posts?limit=200", "posts")]
    notes = [person.call("GET", f"/notes/{note['id']}") for note in game.notes]
    return {
        "posts": {post["id"]: post for post in posts},
        "notes": [note.json for note in notes if note.status_code == 200],
        "rolls": [roll["label"] for roll in listed(person, f"{path}/rolls", "rolls")],
        "characters": listed(person, f"{path}/characters", "characters"),
    }


def views(game):
    return {person.name: view(game, person) for person in (game.gm, *game.everybody)}


def texts(seen):
    return [*seen["posts"].values(), *seen["notes"]]


def labels(seen, published):
    """Each label that somebody is shown, with a word that it covers."""
    for text in texts(seen):
        if "state" in text and text["id"] not in published:
            continue
        for label, word in PASSAGE.findall(text["html"]):
            yield unescape(label), word
        if text.get("to"):
            yield text["to"], re.search(r"w\d+", text["text"])[0]


def readers_by_word(game, seen):
    readers = defaultdict(set)
    for person in game.everybody:
        for text in texts(seen[person.name]):
            for word in re.findall(r"w\d+", text["text"]):
                readers[word].add(person.member)
    return readers


def check_labels(game, seen):
    """The label of a post that waits, or is taken down, tells who would read it. So those are left out."""
    members = {person.name: person.member for person in game.everybody} | game.owners()
    readers = readers_by_word(game, seen)
    published = {post["id"] for post in seen[game.gm.name]["posts"].values() if post["state"] == "published"}
    for viewer, own in seen.items():
        for label, word in labels(own, published):
            assert {members[name] for name in names_in(label)} == readers[word], (viewer, label, word)


def check_rolls(game, seen, have_read):
    """Nobody sees a roll who has never been able to read the words that it was thrown under."""
    everybody = {person.member for person in game.everybody}
    present = everybody & game.members().keys()
    for word, members in readers_by_word(game, seen).items():
        # What was open to all is open to somebody who was out of the campaign just then.
        have_read[word] |= everybody if members >= present else members
    for person in game.everybody:
        posts = seen[person.name]["posts"].values()
        in_their_posts = {roll["label"] for post in posts for roll in post["rolls"]}
        for label in set(seen[person.name]["rolls"]) - in_their_posts:
            if re.fullmatch(r"w\d+", label or ""):
                assert person.member in have_read[label], (person.name, label)


def check_same(before, after):
    for name, old in before.items():
        new = after[name]
        assert new["posts"].keys() == old["posts"].keys(), name
        for post in old["posts"].values():
            assert new["posts"][post["id"]] == post, name
        assert new == old, name


@sqlite_only
@pytest.mark.parametrize("seed", SEEDS)
def test_labels_are_true_and_undoing_undoes(app, seed):
    game = Game(app, Random(seed))
    while len(game.posts) < 3:
        game.act_post()
    seen = views(game)
    have_read = defaultdict(set)
    try:
        for _ in range(STEPS):
            check_rolls(game, seen, have_read)
            move = game.pick([*MOVES, "act_post", "act_whisper", "act_reply", "act_reply", "act_edit"])
            if move.startswith("act_"):
                getattr(game, move)()
                seen = views(game)
                check_labels(game, seen)
                continue
            (path, body), (undo_path, undo_body) = getattr(game, move)()
            if game.send(game.gm, "POST", path, **body):
                meanwhile = views(game)
                check_labels(game, meanwhile)
                check_rolls(game, meanwhile, have_read)
                assert game.send(game.gm, "POST", undo_path, **undo_body)
                check_same(seen, views(game))
    finally:
        print(*game.story, sep="\n")
