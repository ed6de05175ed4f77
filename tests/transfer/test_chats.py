import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp import markup, proof
from pbp.markup.parsing.imported_text import ImportedTextParser
from pbp.markup.parsing.validation import load_validated
from tests.support.browser import sqlite_only
from tests.support.cast import Person, words
from tests.transfer.chats import (
    ANA,
    CELLAR,
    ROAD,
    Game,
    channel,
    discord,
    encoded,
    imported,
    rolegate,
    said,
    settled,
    surveyed,
)


def entries(game):
    return proof.verify(game.gm.call("GET", f"{game.path}/ledger").data.splitlines()).size


def test_a_discord_game_keeps_its_speakers_times_replies_and_rolls(host):
    game = Game(host, *discord())
    posts = host.posts(game.scenes["the-road"])

    assert [post["speaker"] for post in posts] == ["Ana", "Wren", "Avrae", "Tam", "bo", "Avrae", "Avrae", "bo", "Ana"]
    assert posts[0]["created_at"].startswith("2024-03-09T18:01:00")
    assert "<u>leans</u>" in posts[0]["html"]
    assert [post["reply_to"] for post in posts[3:6]] == [posts[1]["id"], None, posts[4]["id"]]
    assert words(posts[1]["html"]) == "Wren climbs, café au lait in hand. [[1d20+5]] !r 1d20"
    assert words(posts[2]["html"]) == "@bo 🎲 Athletics: 1d20 (12) + 5 = 17 imported, not verified"
    assert posts[5]["html"].count("imported, not verified") == 2
    assert words(posts[6]["html"]) == "Wren makes a Stealth check! 1d20 (9) + 3 = 12 imported, not verified"
    assert 'href="https://cdn.example/map_1.png?a=1&amp;b=2"' in posts[8]["html"]
    assert (game.summary["name"], game.summary["imported_rolls"], entries(game)) == ("Lantern Road", 4, 1)
    assert [post["id"] for post in host.api("GET", f"{game.path}/search?q=marsh")["posts"]] == [posts[0]["id"]]

    host.api("PATCH", f"/posts/{posts[1]['id']}", text=posts[1]["text"] + " Slowly.")
    quoted = markup.quote(markup.parse(posts[1]["text"], author="", cast=tuple))
    assert host.post(game.scenes["the-road"], quoted)["rolls"] == []
    assert entries(game) == 1


def test_a_forwarded_message_is_kept_as_a_quotation(host):
    original = {
        "content": "Meet at\n__dusk__",
        "attachments": [{"fileName": "map.png"}],
        "embeds": [{"title": "Ferry"}],
    }
    forward = said(2, ANA, "", reference={"type": "Forward", "messageId": "1001"}, forwardedMessage=original)
    post = host.posts(Game(host, channel([ROAD[0], forward])).scenes["the-road"])[1]
    assert (post["text"], post["reply_to"]) == ("> Meet at\n> [u]dusk[/u]\n\n> **Ferry**\n\nAttached: map.png", None)


def test_a_name_opens_no_secret_until_the_gm_hands_its_place_over(host, app):
    game = Game(host, *discord())
    wren = game.admit(Person(app, "Wren"))
    assert list(game.story(wren)) == ["the-road"]
    assert "stole" not in str(game.story(wren))
    assert [each["speaker"] for each in game.summary["gm_only"]] == ["bo"]
    assert [post["to"] for post in host.posts(game.scenes["the-road"]) if "stole" in post["text"]] == ["Only the GMs"]

    game.hand("Wren", wren)
    game.hand("Tam", wren)
    assert len(game.story(wren)["the-road › cellar"]) == 2
    assert "stole" not in str(game.story(wren))
    characters = wren.api("GET", f"{game.path}/characters")["characters"]
    wren.character = next(each["id"] for each in characters if each["name"] == "Tam")
    assert wren.post(game.scenes["the-road"], "Onwards [[1d20]]")["speaker"] == "Tam"
    assert entries(game) == 2


def test_the_gm_can_make_a_channel_private_before_anything_is_written(host, app):
    status = surveyed(host, *discord())
    assert (status["state"], host.api("GET", "/campaigns")["campaigns"]) == ("ready", [])
    road = status["summary"]["scenes"][0]["id"]
    page = host.send(f"/imports/{status['id']}/confirm", name="Ours", rules="fairyland", private=road)
    assert page.status_code == 303
    done = settled(host, host.api("GET", f"/imports/{status['id']}"))
    campaign = host.api("GET", f"/campaigns/{done['campaign']}")
    assert (campaign["name"], campaign["rules"]) == ("Ours", "fairyland")
    assert host.api("GET", f"/scenes/{road}")["private"]
    assert "Assign the imported players" in host.page(f"/imports/{status['id']}")


def test_rolegate_whispers_parties_and_languages_stay_private(host, app):
    game = Game(host, rolegate())
    story = host.posts(game.scenes["The story"])
    assert [post["speaker"] for post in story] == ["Narrator", "Wren", "Wren", "Tam", "Ash", "Tam"]
    assert words(story[1]["html"]) == "I leap 1d20+DEX: 1d20 (14) + DEX (3) = 17 imported, not verified across."
    assert words(story[4]["html"]) == "Longsword 1d20 (14) + DEX (3) = 17 imported, not verified"

    code = host.api("POST", f"{game.path}/places/{game.place('Ash')}/invite")["code"]
    ash, tam = Person(app, "Third"), game.admit(Person(app, "Second"))
    assert "take over from the imported player Ash" in words(ash.page(f"/join/{code}"))
    ash.api("POST", f"/invites/{code}/accept")
    assert tam.call("POST", f"/invites/{code}/accept").status_code == 404

    def knows(person):
        return [secret for secret in ("stone", "Mellon", "dark") if secret in str(game.story(person))]

    assert (knows(ash), knows(tam)) == (["dark"], [])
    game.admit(tam, "Tam")
    assert knows(tam) == ["stone", "Mellon"]
    assert [len(each.api("GET", f"{game.path}/search?q=mellon")["posts"]) for each in (tam, ash)] == [1, 0]


def bare(value):
    if isinstance(value, dict):
        return {key: bare(each) for key, each in reversed(value.items()) if each not in (None, [], False)}
    return [bare(each) for each in value] if isinstance(value, list) else value


def nulled(value):
    if isinstance(value, dict):
        return {key: nulled(each) or None for key, each in value.items()} | {"unknown": {"key": [1.5]}}
    return [nulled(each) for each in value] if isinstance(value, list) else value


@sqlite_only
def test_ordinary_variations_give_the_same_game(host):
    road, cellar = discord()
    windows = [b"\xef\xbb\xbf" + encoded(road).replace(b"\n", b"\r\n"), json.dumps(cellar).encode("utf-16")]
    split = [channel(ROAD[:3:-1]), cellar | {"messages": CELLAR[::-1]}, channel(ROAD[:6])]
    expected = Game(host, road, cellar).story()
    retyped = [encoded(each).replace(b'"Default', b'" default').replace(b"Private", b"private") for each in discord()]
    for files in (windows, split, retyped, bare([road, cellar]), nulled([road, cellar])):
        assert Game(host, *files).story() == expected

    main, party = rolegate()
    expected = Game(host, [main, party]).story()
    for files in ([[party], [main | {"content": main["content"][::-1]}]], [bare([main, party])], [nulled(rolegate())]):
        assert Game(host, *files).story() == expected


@sqlite_only
def test_a_channel_of_an_unknown_kind_is_private(host):
    [scene] = surveyed(host, channel(ROAD, kind="GuildSomethingNew"))["summary"]["scenes"]
    assert scene["private"]


@sqlite_only
def test_a_wrong_file_gets_a_message_that_names_the_cause(host):
    whole = encoded(channel(ROAD))
    for files, cause in [
        ([b""], "it is empty"),
        ([b"<!DOCTYPE html>\n<html>"], "export again with --format Json"),
        ([b"AuthorID,Author,Date,Content"], "a CSV file"),
        ([whole[: len(whole) // 2]], "cut short"),
        ([whole[:-1]], "cut short"),
        ([whole[: whole.index("é".encode()) + 1]], "cut short"),
        ([whole + whole], "not well-formed JSON"),
        ([whole.replace("é".encode(), b"\xe9")], "not UTF-8"),
        ([{"name": "package"}], "neither DiscordChatExporter’s nor Rolegate’s"),
        ([[1, 2]], "neither DiscordChatExporter’s nor Rolegate’s"),
        ([channel([])], "no messages"),
        ([channel([said(1, ANA, "Hi", timestamp="03/09/2024")])], "“03/09/2024” is not written like"),
        ([channel([said(1, ANA, "x" * 3_000_000)])], "more than 2 MB"),
        ([b'{"messages": ' + b"[" * 100_000], "nested more than 50 deep"),
        ([b'{"format": "pbp-ledger-v1"}'], "it is a ledger"),
        ([b"PK\x03\x04 and no more"], "damaged or was cut short"),
        ([whole, rolegate()], "one game at a time"),
    ]:
        status = imported(host, *files)
        assert (status["state"], cause in status["message"]) == ("failed", True), (cause, status["message"])
    assert host.api("GET", "/campaigns")["campaigns"] == []


def test_text_that_no_post_could_hold_is_kept(host):
    long = " ".join(f"word{number}" for number in range(12_000))
    odd = encoded(
        channel([said(1, ANA, long), said(2, ANA, "[b]" * 12 + "deep" + "[/b]" * 12), said(3, ANA, "a NUL b")])
    )
    game = Game(host, odd.replace(b"NUL", rb"\u0000"))
    *parts, deep, nul = [words(post["html"]) for post in host.posts(game.scenes["the-road"])]
    assert (" ".join(parts), deep, nul) == (long, "[b]" * 12 + "deep" + "[/b]" * 12, "a \ufffd b")
    assert game.summary["gm_only"] == []


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("[private=Nobody]run[/private]", True),
        ("/w Nobody run", True),
        ("[To GM: I lie]", True),
        ("[[secret 1d20]]", True),
        ("[HP=17/24] /shrug [[1d20]] [dice]1d6[/dice] [[#3]]", False),
    ],
)
def test_only_what_looks_private_is_kept_for_the_gms(text, private):
    documents, withheld = ImportedTextParser([markup.Name("Wren", "w")]).read(text, "a")
    assert withheld == private
    assert [words(markup.render(each, str)) for each in documents] == [text]


PIECES = ["[[", "]]", "1d20", "\n", "/r ", "!r ", "[dice]", "[/dice]", "`", "\\", "[", " ", "#1", "> ", "[private]"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "[/private]", "/w Wren "]), min_size=1, max_size=12).map("".join))
def test_imported_text_rolls_nothing_when_it_is_edited_or_quoted(text):
    cast = [markup.Name("Wren", "w")]
    for document in ImportedTextParser(cast).read(text.strip() or "x", "a")[0]:
        load_validated(document.to_json())
        edited = markup.parse(document.source, author="a", cast=lambda: cast, earlier=document)
        quoted = markup.parse(markup.quote(document), author="a", cast=lambda: cast)
        assert [each.tokens + each.refs for each in (document, edited, quoted)] == [(), (), ()]
