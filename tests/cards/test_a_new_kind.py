"""A kind of card that the rest of pbp has never heard of takes part in every step of its post's life."""

import re

import pytest
from jinja2 import ChoiceLoader, DictLoader

from pbp.card_kinds import CARD_KINDS
from pbp.errors import Refusal
from pbp.models import Post, db
from pbp.posts.cards import CardKind, PostChange, RollChange, ShownCard
from tests.support.games import try_post
from tests.support.moderating import do, rule, seen
from tests.support.outbox import drain
from tests.transfer.chats import imported

TEMPLATE = """
{% macro show(card) %}<p>On the page: {{ card }}</p>{% endmacro %}
{% macro print(card) %}<p>In the book: {{ card }}</p>{% endmacro %}
"""
WEATHER = {"1": "drizzle", "2": "hailstones"}


class WeatherKind(CardKind):
    """Puts the weather under a post that says "weather 1" or "weather 2"."""

    is_shown = True

    def __init__(self):
        self.stored = {}
        self.changes = []

    def prepare(self, reader, post):
        asked = re.search(r"weather (\d)", post.text)
        if asked and asked[1] not in WEATHER:
            raise Refusal("There is no such weather.")
        return WEATHER[asked[1]] if asked else None

    def store(self, reader, stored, plan):
        self.stored[stored.post.id] = plan

    def show(self, reader, posts):
        return [ShownCard(post.id, post.id, "weather.html", self.stored[post.id]) for post in posts]

    def plain_text(self, post_id):
        # A row of the kind's own could not be there before its post.
        return self.stored[post_id] if db.session.get(Post, post_id) else ""

    def posts_changed(self, reader, post_ids, change):
        self.changes.append(change)

    def roll_changed(self, reader, roll, change):
        self.changes.append(change)


@pytest.fixture
def weather(app, table, monkeypatch):
    kind = WeatherKind()
    monkeypatch.setitem(app.extensions, "card_kinds", [*CARD_KINDS, kind])
    loader = ChoiceLoader([DictLoader({"weather.html": TEMPLATE}), app.jinja_env.loader])
    monkeypatch.setattr(app.jinja_env, "loader", loader)
    return kind


def hits(table, person, words):
    return [hit["id"] for hit in person.api("GET", f"{table.path}/search?q={words}")["posts"]]


def test_a_card_is_shown_printed_found_and_told_of(app, table, weather):
    post = table.player.post(table.scene, "@Second look, weather 2")
    assert "On the page: hailstones" in table.second.page(f"/s/{table.scene}")
    assert "In the book: hailstones" in table.second.call("GET", f"{table.path}/book").text
    assert hits(table, table.second, "hailstones") == [post["id"]]
    assert seen(table.second, post)["calls"] == []
    with app.app_context():
        drain()
    [notice] = table.second.api("GET", "/notifications")["notifications"]
    assert notice["text"] == "@Second look, weather 2 hailstones"


def test_a_cards_words_are_found_again_after_an_import(table, weather):
    post = table.player.post(table.scene, "weather 2")
    archive = table.gm.call("GET", f"{table.path}/export").data
    table.gm.api("POST", f"{table.path}/delete", name="The Lantern Road")
    assert imported(table.gm, ("game.zip", archive))["state"] == "done"
    assert hits(table, table.gm, "hailstones") == [post["id"]]


def test_a_cards_words_are_as_private_as_its_posts(table, weather):
    post = table.gm.post(table.scene, "/w Wren weather 1")
    assert hits(table, table.player, "drizzle") == [post["id"]]
    assert hits(table, table.second, "drizzle") == []
    assert "drizzle" not in table.second.page(f"/s/{table.scene}")


def test_a_card_goes_when_its_posts_words_do(table, weather):
    post = table.player.post(table.scene, "weather 1")
    table.player.api("DELETE", f"/posts/{post['id']}")
    assert "drizzle" not in table.second.page(f"/s/{table.scene}")


def test_a_kind_refuses_a_preview_as_it_does_a_post(table, weather):
    previewed = table.player.call("POST", f"/scenes/{table.scene}/preview", text="weather 9")
    posted = try_post(table.player, table, "weather 9 [[1d6]]")
    assert previewed.status_code == posted.status_code == 422
    assert table.gm.api("GET", f"{table.path}/rolls")["rolls"] == []
    assert weather.stored == {}


def test_a_kind_hears_of_all_that_befalls_a_post_and_its_rolls(table, weather):
    table.gm.api("PATCH", f"/scenes/{table.scene}", approval=True)
    post = table.player.post(table.scene, "weather 1 [[1d6]]")
    do(table, post, "approve")
    rule(table, post["rolls"][0], "amend", token="1d6+1", reason="A tailwind.")
    rule(table, post["rolls"][0], "void", reason="Indoors.")
    do(table, post, "strike", undo=True)
    do(table, post, "unstrike")
    do(table, post, "move", scene=table.open_scene("The porch"))
    do(table, post, "hide", reason="Too wet.")
    do(table, post, "restore")
    table.player.api("DELETE", f"/posts/{post['id']}")
    do(table, post, "erase", reason="Too wet.")
    assert weather.changes == [
        PostChange.APPROVED,
        RollChange.APPROVED,
        RollChange.AMENDED,
        RollChange.VOIDED,
        PostChange.STRUCK,
        PostChange.UNDONE,
        PostChange.PUT_BACK,
        PostChange.MOVED,
        PostChange.HIDDEN,
        PostChange.RESTORED,
        PostChange.WITHDRAWN,
        PostChange.ERASED,
    ]
