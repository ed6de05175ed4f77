"""What is attached to a held post waits with it, and reaches only those who read the post as it is approved."""

import pytest

from tests.support.games import answer, card, meet_troll
from tests.support.moderating import desk, do, edit, rolls, seen


def hold(table, on=True):
    table.gm.api("PATCH", f"/scenes/{table.scene}", approval=on)


def narrate(table, roll, text):
    return table.gm.api("POST", f"{table.path}/rolls/{roll['seq']}/narrate", text=text)


def readers(table, post):
    return [person for person in (table.player, table.second, table.spectator) if seen(person, post)]


def everybody(table):
    return [table.player, table.second, table.spectator]


def test_the_outcome_of_a_held_edit_waits_for_that_edit(table):
    post = table.player.post(table.scene, "She waits. [[1d6]]")
    hold(table)
    edit(table.player, post, "She waits. [[#2]] She stabs Tam. [[1d20]]")
    old_roll, new_roll = seen(table.player, post)["rolls"]
    of_old_roll = narrate(table, old_roll, "Nothing stirs.")
    of_new_roll = narrate(table, new_roll, "Tam bleeds.")
    of_words = table.gm.post(table.scene, "He screams.", reply_to=post["id"], attached=True)
    assert readers(table, of_old_roll) == everybody(table)
    assert readers(table, of_new_roll) == readers(table, of_words) == [table.player]

    do(table, post, "return", reason="Not so.")
    after_return = narrate(table, new_roll, "A deep cut.")
    assert readers(table, after_return) == [table.player]
    edit(table.player, post, "She stabs Tam. [[#2]] [[#3]]")
    do(table, post, "approve")
    for outcome in (of_new_roll, of_words, after_return):
        assert readers(table, outcome) == everybody(table)


@pytest.mark.parametrize("rewritten", ["/w GM She robs Tam. [[#2]]", "She smiles. [private=GM][[#2]][/private]"])
def test_a_roll_and_its_outcome_are_as_private_as_the_words_that_are_approved(table, rewritten):
    hold(table)
    post = table.player.post(table.scene, "She robs Tam. [[Pickpocket: 1d20]]")
    outcome = narrate(table, post["rolls"][0], "You get his purse. [[Coins: 3d6]]")
    do(table, post, "return", reason="Not so.")
    edit(table.player, post, rewritten)
    do(table, post, "approve")
    assert readers(table, outcome) == [table.player]
    assert seen(table.player, outcome)["to"] == "Only Wren and the GMs"
    assert len(rolls(table, table.player)) == 2
    assert rolls(table, table.second) == []


def test_an_outcome_of_a_waiting_outcome_is_published_with_it(table):
    hold(table)
    post = table.player.post(table.scene, "She leaps. [[1d6]]")
    first = narrate(table, post["rolls"][0], "She falls. [[Damage: 1d8]]")
    second = narrate(table, first["rolls"][0], "That hurt.")
    assert readers(table, second) == [table.player]
    do(table, post, "approve")
    assert [each["id"] for each in table.second.posts(table.scene)] == [post["id"], first["id"], second["id"]]


@pytest.mark.parametrize("added_first", [True, False])
def test_an_added_roll_appears_once_it_and_its_post_are_both_approved(table, added_first):
    hold(table)
    post = table.player.post(table.scene, "She climbs.")
    added = table.player.post(table.scene, "[[1d6]]", reply_to=post["id"], attached=True)
    earlier, later = (added, post) if added_first else (post, added)
    do(table, earlier, "approve")
    assert readers(table, added) == [table.player]
    assert rolls(table, table.second) == []
    do(table, later, "approve")
    assert [each["id"] for each in table.second.posts(table.scene)] == [post["id"], added["id"]]
    assert len(rolls(table, table.second)) == 1


@pytest.mark.parametrize("secrets_follow", [True, False])
def test_a_held_answer_opens_its_clue_to_whoever_plays_the_character_by_then(table, secrets_follow):
    nia = table.join("Nia")
    clue = table.gm.post(table.scene, "Look. [clue=1d20 vs 1]The dust is fresh.[/clue]")
    hold(table)
    attempt = answer(table.player, table, card(table.player, clue), "[[1d20]]").json
    hand_over = f"/characters/{table.player.character}/hand-over"
    table.gm.api("POST", hand_over, member=nia.member, secrets_follow=secrets_follow)
    do(table, attempt, "approve")
    assert "dust" in seen(nia, clue)["text"]
    assert "dust" not in seen(table.player, clue)["text"]


def test_amending_an_answer_does_not_give_a_found_clue_to_a_later_player(table):
    nia = table.join("Nia")
    clue = table.gm.post(table.scene, "Look. [clue=1d20 vs 1]The dust is fresh.[/clue]")
    attempt = answer(table.player, table, card(table.player, clue), "[[1d20]]").json
    table.gm.api("POST", f"/characters/{table.player.character}/hand-over", member=nia.member)
    table.gm.api("POST", f"{table.path}/rolls/{attempt['rolls'][0]['seq']}/amend", token="1d20+1", reason="A lamp.")
    assert "dust" not in seen(nia, clue)["text"]
    assert "dust" in seen(table.player, clue)["text"]


def test_outcome_of_a_held_edit_of_an_added_roll_waits_for_that_edit(table):
    hold(table)
    post = table.player.post(table.scene, "She climbs.")
    added = table.player.post(table.scene, "Up she goes.", reply_to=post["id"], attached=True)
    do(table, added, "approve")
    edit(table.player, added, "She stabs Tam. [[1d20]]")
    outcome = narrate(table, seen(table.player, added)["rolls"][0], "Tam bleeds. [[Wound: 1d8]]")
    do(table, post, "approve")
    assert "stabs" not in seen(table.second, added)["text"]
    assert seen(table.second, outcome) is None
    do(table, added, "approve")
    assert seen(table.second, outcome)


def test_outcome_left_behind_by_a_move_stays_within_the_private_scene(table):
    den = table.open_scene("The den", private=True, members=[table.player.member])
    hold(table)
    post = table.player.post(table.scene, "She robs Tam. [[1d6]]")
    first = narrate(table, post["rolls"][0], "You get his purse. [[Coins: 1d8]]")
    second = narrate(table, first["rolls"][0], "Tam's gold is yours.")
    do(table, post, "move", scene=den, replies=False)
    do(table, post, "approve")
    assert seen(table.second, post) is None
    assert seen(table.second, first) is None
    assert seen(table.second, second) is None


def test_gm_defence_opens_a_published_attack_whose_edit_is_returned(fairy):
    fairy.gm.api("PATCH", f"/characters/{fairy.troll}", sheet={"standing_defence": "ask"})
    meet_troll(fairy)
    post = fairy.player.post(fairy.scene, "She lunges. [[combat muscle vs Troll]]")
    hold(fairy)
    edit(fairy.player, post, "She lunges hard. [[#2]]")
    call = card(fairy.gm, post)
    assert answer(fairy.gm, fairy, call, "[[defend muscle]]", fairy.troll).status_code == 201
    do(fairy, post, "return", reason="No.")
    assert len(seen(fairy.second, post)["rolls"]) == 1


@pytest.mark.parametrize("end", ["return", "withdraw", "erase"])
def test_a_player_cannot_bury_an_added_roll_under_an_edit(table, end):
    post = table.player.post(table.scene, "She waits.")
    hold(table)
    edit(table.player, post, "She waits, humming.")
    added = table.player.post(table.scene, "[[Stealth: 1d20]]", reply_to=post["id"], attached=True)
    do(table, added, "approve")
    if end == "withdraw":
        table.player.api("DELETE", f"/posts/{post['id']}")
    else:
        do(table, post, end, reason="No.")
    assert rolls(table, table.second) == ["Stealth"]


def test_a_ruling_that_waited_closes_its_question(table):
    post = table.player.post(table.scene, "She waits.")
    do(table, post, "flag", by=table.second, kind="ruling", reason="Can she?")
    hold(table)
    edit(table.player, post, "She waits, humming.")
    ruling = table.gm.post(table.scene, "She can.", reply_to=post["id"], attached=True)
    do(table, post, "approve")
    assert seen(table.second, ruling)
    assert [item["kind"] for item in desk(table.gm)] == []


@pytest.mark.parametrize("held", [False, True])
def test_an_open_outcome_that_cites_a_secret_roll_is_open(table, held):
    hold(table, held)
    post = table.player.post(table.scene, "She sneaks. [[secret 1d20]]")
    outcome = table.gm.post(table.scene, "A pot falls; all hear it. [[#2]]", reply_to=post["id"], attached=True)
    if held:
        do(table, post, "approve")
    assert seen(table.second, outcome)


def test_an_attack_rewritten_as_a_whisper_is_not_opened_by_a_standing_defence(fairy):
    meet_troll(fairy)
    hold(fairy)
    post = fairy.player.post(fairy.scene, "She lunges. [[combat muscle vs Troll]]")
    edit(fairy.player, post, "/w GM She lunges. [[#2]] [[#3]]")
    do(fairy, post, "approve")
    assert rolls(fairy, fairy.second) == []


def test_an_attack_that_was_rewritten_as_a_secret_stays_one_when_it_is_answered(fairy):
    hold(fairy)
    post = fairy.player.post(fairy.scene, "She lunges. [[combat muscle vs Tam]]")
    edit(fairy.player, post, "She smiles. [private=GM][[#2]][/private]")
    do(fairy, post, "approve")
    assert seen(fairy.second, post)["calls"] == []
    answer(fairy.gm, fairy, card(fairy.gm, post), "[[defend sinew]]", fairy.second.character)
    assert seen(fairy.second, post)["rolls"] == []


def test_a_held_added_roll_and_its_outcome_follow_a_post_that_became_a_whisper(table):
    hold(table)
    post = table.player.post(table.scene, "She robs Tam.")
    added = table.player.post(table.scene, "[[Pick: 1d6]]", reply_to=post["id"], attached=True)
    outcome = narrate(table, added["rolls"][0], "You get his purse.")
    edit(table.player, post, "/w GM She robs Tam.")
    do(table, post, "approve")
    do(table, added, "approve")
    assert not seen(table.second, outcome)
    assert not seen(table.second, added)
    assert rolls(table, table.second) == []


def test_outcome_of_a_hidden_added_roll_is_not_published(table):
    hold(table)
    post = table.player.post(table.scene, "She climbs.")
    added = table.player.post(table.scene, "She stabs Tam. [[Stab: 1d6]]", reply_to=post["id"], attached=True)
    outcome = narrate(table, added["rolls"][0], "Tam bleeds.")
    do(table, added, "approve")
    do(table, added, "hide", reason="No.")
    do(table, post, "approve")
    assert not seen(table.second, added)
    assert seen(table.second, outcome) is None
    do(table, added, "restore")
    assert seen(table.second, outcome)
