"""Undoing a action puts back what everybody had."""

import pytest

from pbp.moderation import moves
from tests.support.games import card, counter, meet_troll
from tests.support.moderating import attempt, do, edit, log, rolls, rule, seen


def mana(table):
    return counter(table, table.player.character, "mana")


def pins(person, scene):
    return person.page(f"/s/{scene}").partition("<aside")[2].count("Mind the gap")


def test_putting_a_spell_back_takes_its_mana_again(fairy):
    spell = fairy.player.post(fairy.scene, "[[muscle will 2]]")
    for _ in range(2):
        do(fairy, spell, "strike", undo=True)
        assert mana(fairy) == 5
        do(fairy, spell, "unstrike")
        assert mana(fairy) == 3
    do(fairy, spell, "strike")
    do(fairy, spell, "unstrike")
    assert mana(fairy) == 3


def test_putting_back_takes_only_what_striking_really_gave(fairy):
    spell = fairy.player.post(fairy.scene, "[[muscle will 2]]")
    fairy.gm.api("POST", f"{fairy.path}/rest")
    do(fairy, spell, "strike", undo=True)
    do(fairy, spell, "unstrike")
    assert mana(fairy) == 5


@pytest.mark.parametrize(("action", "body", "left"), [("void", {}, 5), ("amend", {"token": "muscle will 1"}, 4)])
def test_a_ruling_on_a_struck_spell_is_not_paid_twice(fairy, action, body, left):
    spell = fairy.player.post(fairy.scene, "[[muscle will 2]]")
    do(fairy, spell, "strike", undo=True)
    assert rule(fairy, spell["rolls"][0], action, reason="No", **body).status_code == 200
    do(fairy, spell, "unstrike")
    assert mana(fairy) == left


def test_putting_an_attack_back_takes_its_actions_and_its_damage_again(fairy):
    meet_troll(fairy)
    party = [fairy.player.character, fairy.second.character]
    fairy.gm.api("POST", f"/scenes/{fairy.scene}/initiative", characters=party, order="free")
    attack = fairy.player.post(fairy.scene, "[[move 1]] [[combat muscle +9 vs Troll]]")
    damage = f"/calls/{card(fairy.gm, attack)['id']}/damage"
    fairy.gm.api("POST", damage)

    def state():
        return counter(fairy, fairy.troll, "health"), fairy.gm.api("GET", f"/scenes/{fairy.scene}/round")

    before = state()
    do(fairy, attack, "strike", undo=True)
    assert (counter(fairy, fairy.troll, "health"), fairy.gm.call("POST", damage).status_code) == (10, 409)
    do(fairy, attack, "unstrike")
    assert state() == before
    assert card(fairy.gm, attack)["applied"]


def test_a_pin_outlasts_hiding_and_moving(table):
    post = table.player.post(table.scene, "Mind the gap")
    do(table, post, "pin")
    do(table, post, "hide", reason="Wait")
    assert [pins(each, table.scene) for each in (table.player, table.second)] == [0, 0]
    assert f'href="/p/{post["id"]}"' not in table.player.page(f"/s/{table.scene}").partition("<aside")[2]
    do(table, post, "restore")
    assert pins(table.second, table.scene) == 1
    road = table.open_scene("The road")
    do(table, post, "move", scene=road)
    assert pins(table.second, road) == 1


def test_a_move_that_would_lose_a_pin_is_refused(table, monkeypatch):
    monkeypatch.setattr(moves, "MAX_PINS", 1)
    road = table.open_scene("The road")
    posts = [table.player.post(scene, "Mind the gap") for scene in (road, table.scene)]
    for post in posts:
        do(table, post, "pin")
    assert "Unpin one first" in attempt(table, posts[1], "move", scene=road).json["message"]


@pytest.mark.parametrize("start", ["open", "private"])
def test_moving_a_post_away_and_back_restores_its_readers(table, start):
    crypt = table.open_scene("The crypt", members=[table.second.member])
    here, there, author = (table.scene, crypt, table.player) if start == "open" else (crypt, table.scene, table.second)
    post = author.post(here, "I dig. [[Dig: 1d6]]")
    people = (table.player, table.second, table.spectator)
    before = [(seen(each, post), rolls(table, each)) for each in people]
    do(table, post, "move", scene=there)
    assert [bool(seen(each, post)) for each in people] == [False, True, False]
    do(table, post, "move", scene=here)
    assert [(seen(each, post), rolls(table, each)) for each in people] == before


def test_words_that_were_written_in_a_private_scene_do_not_leave_it_with_an_open_post(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    post = table.player.post(table.scene, "I dig.")
    do(table, post, "move", scene=crypt)
    edit(table.player, post, "I dig up the crown.")
    do(table, post, "move", scene=table.scene)
    assert [bool(seen(each, post)) for each in (table.player, table.second)] == [True, False]


@pytest.mark.parametrize("opening", ["reveal", "seat"])
def test_a_moved_posts_roll_stays_private_when_its_old_scene_opens(table, opening):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    post = table.player.post(crypt, "I dig. [[Dig: 1d6]]")
    do(table, post, "move", scene=table.scene)
    if opening == "reveal":
        table.gm.api("POST", f"/scenes/{crypt}/reveal")
    else:
        table.gm.api("PUT", f"/scenes/{crypt}/members/{table.second.member}", sees_past=True)
    assert [rolls(table, each) for each in (table.player, table.second)] == [["Dig"], []]
    do(table, post, "move", scene=table.open_scene("The road"), widen=True)
    assert (seen(table.second, post)["text"], rolls(table, table.second)) == ("I dig. [[#2]]", ["Dig"])


def test_the_log_says_what_was_moved_and_names_the_scenes_that_its_reader_knows(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    post = table.player.post(crypt, "I dig.")
    do(table, post, "move", scene=table.scene, widen=True)
    assert log(table, table.player) == [("moved a post from “The crypt” to “The drowned bell tower”", "")]
    assert log(table, table.second) == [("moved a post to “The drowned bell tower”", "")]
    table.second.post(table.scene, "Why?", reply_to=post["id"])
    do(table, post, "move", scene=table.open_scene("The road"))
    assert log(table, table.second)[-1] == ("moved a thread from “The drowned bell tower” to “The road”", "")
    table.gm.api("DELETE", f"/scenes/{crypt}")
    assert log(table, table.player)[0] == ("moved a post to “The drowned bell tower”", "")


def test_a_player_cannot_withdraw_a_post_in_a_locked_thread_or_scene(table):
    post = table.player.post(table.scene, "Rash words.")
    do(table, post, "lock")
    assert "Withdraw" not in table.player.page(f"/p/{post['id']}/menu")
    assert table.player.call("DELETE", f"/posts/{post['id']}").status_code == 403
    do(table, post, "unlock")
    table.gm.api("PATCH", f"/scenes/{table.scene}", locked=True)
    assert table.player.call("DELETE", f"/posts/{post['id']}").status_code == 403


@pytest.mark.parametrize("held", [True, False])
def test_a_post_comes_back_with_its_roll_from_a_scene_that_it_was_approved_in_or_that_turned_private(table, held):
    table.gm.api("PATCH", f"/scenes/{table.scene}", approval=held)
    post = table.player.post(table.scene, "She leaps. [[1d6]]")
    side = table.open_scene("The side room", private=held)
    do(table, post, "move", scene=side)
    if held:
        do(table, post, "approve")
    else:
        table.gm.api("POST", f"/scenes/{side}/make-private", members=[])
    assert rolls(table, table.second) == []
    do(table, post, "move", scene=table.scene)
    for person in (table.player, table.second):
        assert seen(person, post)["rolls"] == post["rolls"]
