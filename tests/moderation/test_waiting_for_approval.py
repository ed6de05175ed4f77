"""What is attached to a held post waits with it, and reaches only those who read the post as it is approved."""

import pytest

from tests.support.games import answer, card
from tests.support.moderating import do, edit, rolls, seen


def hold(table):
    table.gm.api("PATCH", f"/scenes/{table.scene}", approval=True)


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
