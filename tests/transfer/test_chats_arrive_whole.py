"""The forms that real Discord and Rolegate exports have."""

import re

import pytest

from tests.support.browser import sqlite_only
from tests.support.cast import Person, words
from tests.transfer.chats import ANA, AVRAE, BO, WREN, Game, channel, line, said

MAIDEN = {"id": "71", "name": "Dice Maiden", "discriminator": "9678", "nickname": "Dice Maiden", "isBot": True}
KEEPER, PLAYER = {"id": 7, "username": "keeper"}, {"id": 8, "username": "ana"}
SCIENTIST, PERSIAN = "Dr 👩\u200d🔬", "علی\u200cرضا"


def posts_of(host, *files):
    return host.posts(next(iter(Game(host, *files).scenes.values())))


def main_line(*lines):
    return [{"party": None, "content": list(lines)}]


def places(game):
    return {each["name"]: each["characters"] for each in game.gm.api("GET", f"{game.path}/places")["places"]}


def marked(html):
    """What a post says, with each imported roll between braces."""
    html = html.replace('<span class="imported">', "{")
    return words(
        re.sub(r"</?strong>", "", html.replace(' <span class="unverified">imported, not verified</span>', "}"))
    )


def test_a_character_is_one_speaker_through_every_channels_webhook(host):
    channels = [
        channel([said(number, WREN | {"id": f"9{number}", "nickname": nickname}, "Hi")], str(number), f"room-{number}")
        for number, nickname in enumerate(["Wren", "Tam", "Tupperhook"])
    ]
    game = Game(host, *channels, channel([said(5, WREN | {"name": "Tam"}, "Ho")], "5"))
    assert places(game) == {"Wren": ["Wren"], "Tam": ["Tam"]}
    assert sorted(post[0] for scene in game.story().values() for post in scene) == ["Tam", "Wren", "Wren", "Wren"]


def test_a_rolegate_user_is_one_place_with_all_of_their_characters(host, app):
    wren, guard, duke = (1, "Wren"), (2, "Guard"), (3, "Duke")
    story = main_line(
        line(1, "Fog.", is_storytelling=True),
        line(2, "Rain.", is_storytelling=True, user=KEEPER),
        line(3, "Halt.", guard),
        line(4, "Who goes?", guard, user=KEEPER),
        line(5, "Psst.", duke, user=KEEPER, whispered_to=[2]),
        line(6, "Me.", wren, user=PLAYER),
        line(7, "Still me.", wren, user=PLAYER),
        line(8, "Wren naps.", wren, user=KEEPER),
        line(9, "Moo.", (4, "Cow")),
    )
    game = Game(host, story)
    assert places(game) == {"keeper": ["Guard", "Duke"], "ana": ["Wren"], "Cow": ["Cow"]}
    assert game.summary["speakers"][0] == {"name": "keeper", "posts": 5, "characters": ["Guard", "Duke"]}
    assert "Psst" not in str(game.story(game.admit(Person(app, "Ana"), "ana")))
    assert "Psst" in str(game.story(game.admit(Person(app, "Kay"), "keeper")))


@sqlite_only
def test_rolegate_mentions_zeros_and_descriptions_read_as_they_did(host):
    pool = {"rolls": [{"template": {"name": "d20"}, "amount": 1, "results": [18]}], "final_result": [18]}
    pool |= {"sheet_values": [{"label": "Spd Mod", "sheet": 5}], "command_match": "[[1d20+Spd Mod]]"}
    story = main_line(
        line(1, "@Tam Reed#130922, @#133836 and @#9: see room #12. @Ash [the Red]#77!"),
        line(2, "[[1d20+Spd Mod]]", (130922, "Tam Reed"), pools=[pool]),
        line(3, "He waits.\n\n\tThen he runs.\n\nFar.", (133836, "Peter"), is_description=True),
    )
    mentions, roll, description = posts_of(host, story)
    assert words(mentions["html"]) == "@Tam Reed, @Peter and @someone: see room #12. @Ash [the Red]!"
    assert marked(roll["html"]) == "{1d20+Spd Mod: 1d20 (18) + Spd Mod (0) = 18}"
    assert re.findall("<p><em>(.*?)</em></p>", description["html"]) == ["He waits.", "Then he runs.", "Far."]


@sqlite_only
def test_a_party_that_forms_again_has_a_title_of_its_own(host):
    parties = [
        {
            "party": {"id": number, "name": "The crypt", "characters": [1]},
            "content": [line(number, "Dark", (1, "Wren"))],
        }
        for number in (1, 2, 3)
    ]
    assert list(Game(host, parties).scenes) == ["The crypt", "The crypt, 1 May 2021", "The crypt, 1 May 2021 (2)"]


@sqlite_only
def test_discords_codes_become_words(host):
    gm = ANA | {"roles": [{"id": "40", "name": "Game Masters"}]}
    cases = {
        "At <t:1710009000:F>": "At 9 March 2024, 18:30 UTC",
        "<t:1710009000:t> on <t:1710009000:d>": "18:30 UTC on 9 March 2024",
        "In <#2>, not <#99>": "In #the_inn, not #unknown-channel",
        "<@12> <@&40> </roll:77>": "@bo @Game Masters /roll",
        ":game_die::game_die: <:nat20:55> :no_such: 10:100:5": "🎲🎲 :nat20: :no_such: 10:100:5",
        "`<#2> :game_die:`": "<#2> :game_die:",
        "-# -5 at <t:0:t>": "-5 at 00:00 UTC",
    }
    road = channel([said(number, gm, text) for number, text in enumerate(cases)])
    posts = posts_of(host, road, channel([said(30, BO, "Hi")], "2", "the_inn"))
    assert [words(post["html"]) for post in posts] == list(cases.values())


AVRAE_SAYS = {
    "I swing (hard) at it (1d20 (12) + 5 = `17`) and duck...": "I swing (hard) at it {1d20 (12) + 5 = 17} and duck...",
    "...creeps :( (Stealth Check: 2d20kh1 (9, 4) + 3 = `12`)": "...creeps :( {Stealth Check: 2d20kh1 (9, 4) + 3 = 12}",
    "Take ((1d6 (4) + 2) * 2 = `12`).": "Take {(1d6 (4) + 2) * 2 = 12} .",
    "**Damage**: 1d8 (4) + 3 [slashing] = `7` (magical)": "{Damage: 1d8 (4) + 3 [slashing] = 7} (magical)",
}
MAIDEN_SAYS = {
    "Ana Request: `[2d6+3]` Roll: `[4, 2]` Result: `9` Reason: `axe`": (
        "Ana {Request: [2d6+3] Roll: [4, 2] Result: 9} Reason: axe"
    ),
    "Ana Roll: `[17]` Result: `17`": "Ana {Roll: [17] Result: 17}",
    "Ana Request: `[2 1d6]` Rolls:\n`[4]` Result: `4`\n`[1]` Result: `1`\nResults Total: `5`": (
        "Ana Request: [2 1d6] Rolls: {[4] Result: 4} {[1] Result: 1} Results Total: 5"
    ),
    "🎲 **Ana** Request: `3d10 t7` Roll: `[9, 8, 2]` = **2** successes": (
        "🎲 Ana {Request: 3d10 t7 Roll: [9, 8, 2] = 2 successes}"
    ),
    "🎲 **Ana** Request: `s 1d20` = **11**": "🎲 Ana {Request: s 1d20 = 11}",
    "🎲 **Ana** used `1d` - ❌ **Error**: no sides": "🎲 Ana used 1d - ❌ Error: no sides",
}


@sqlite_only
@pytest.mark.parametrize(("bot", "cases"), [(AVRAE, AVRAE_SAYS), (MAIDEN, MAIDEN_SAYS)])
def test_a_dice_bots_results_are_marked_and_it_is_not_in_the_cast(host, bot, cases):
    game = Game(host, channel([*(said(number, bot, text) for number, text in enumerate(cases)), said(30, WREN, "Ha")]))
    posts = host.posts(game.scenes["the-road"])[:-1]
    assert [marked(post["html"]) for post in posts] == list(cases.values())
    assert game.summary["imported_rolls"] == "".join(cases.values()).count("{")
    assert {post["speaker"] for post in posts} == {bot["name"]}
    book = words(host.call("GET", f"{game.path}/book").text.partition("</head>")[2])
    assert ("Wren" in book, bot["name"] in book) == (True, False)


def test_reactions_are_kept(host, app):
    lurker = ANA | {"id": "14", "name": "lurker"}
    reactions = [
        {"emoji": {"id": "", "name": "👍🏽"}, "count": 2, "users": [BO, lurker]},
        {"emoji": {"id": "", "name": "❤️"}, "count": 1, "users": [BO]},
        {"emoji": {"id": "", "name": "🔥"}, "count": 3},
        {"emoji": {"id": "55", "name": "nat20"}, "count": 1, "users": [BO]},
    ]
    game = Game(host, channel([said(1, ANA, "A bell rings.", reactions=reactions), said(2, BO, "Hi")]))
    bo = game.admit(Person(app, "Bo"), "bo")
    post = bo.posts(game.scenes["the-road"])[0]
    assert {each["name"]: each["members"] for each in post["reactions"]} == {"agree": [bo.member], "love": [bo.member]}
    assert words(post["html"]).endswith("Reactions: 👍🏽 1, 🔥 3, :nat20: 1")
    assert "🔥" not in host.call("GET", f"{game.path}/book").text


@sqlite_only
def test_names_keep_their_joiners(host):
    story = main_line(line(1, "Hi", (1, SCIENTIST), user={"id": 1, "username": PERSIAN}))
    game = Game(host, (f"{PERSIAN}.json", story))
    assert (game.summary["name"], places(game)) == (PERSIAN, {PERSIAN: [SCIENTIST]})
    game = Game(host, channel([said(1, WREN | {"name": SCIENTIST}, "Hi")], name=PERSIAN))
    assert [post[0] for post in game.story()[PERSIAN]] == [SCIENTIST]
    for path, field in (("scenes", "title"), ("characters", "name")):
        assert host.api("POST", f"{game.path}/{path}", **{field: SCIENTIST})[field] == SCIENTIST
        assert host.call("POST", f"{game.path}/{path}", **{field: "\u200d"}).status_code == 422


def test_a_whisper_follows_the_character_that_heard_it_and_not_a_namesake(host, app):
    story = main_line(
        line(1, "Halt.", (1, "Guard"), user=KEEPER),
        line(2, "Who goes?", (2, "Guard"), user=KEEPER),
        line(3, "A bribe.", (3, "Wren"), user=PLAYER, whispered_to=[2]),
    )
    game = Game(host, story)
    characters = host.api("GET", f"{game.path}/characters")["characters"]
    heirs = [game.admit(Person(app, name)) for name in ("First", "Second")]
    for guard, heir in zip(characters, heirs, strict=False):
        host.api("POST", f"/characters/{guard['id']}/hand-over", member=heir.member, secrets_follow=True)
    assert ["bribe" in str(game.story(heir)) for heir in heirs] == [False, True]
    assert heirs[1].posts(game.scenes["The story"])[-1]["to"].startswith("Only Guard")
