"""The desk does what its buttons say."""

import pytest

from tests.support.cast import words
from tests.support.games import answer, card
from tests.support.moderating import attempt, desk, do, edit, log, restrain, rolls, rule, seen


def key(item):
    return f"{item['id']} {item['version']}"


def press(table, item, action, note):
    return table.gm.send("/desk", deed=f"{action} {key(item)}", **{f"note-{item['id']}": note})


@pytest.mark.parametrize("text", ["Rain. [private=Wren]Look. [[1d6]][/private]", "[private=Wren][[1d6]][/private]"])
@pytest.mark.parametrize("about", ["roll", "post"])
def test_the_outcome_of_a_roll_in_a_passage_reaches_whoever_asked(table, text, about):
    post = table.gm.post(table.scene, text)
    if about == "roll":
        rule(table, post["rolls"][0], "flag", by=table.player, kind="ruling")
    else:
        do(table, post, "flag", by=table.player, kind="ruling")
    [item] = desk(table.gm)
    press(table, item, "narrate", "You see a ship.")
    assert (desk(table.gm), "a ship" in table.player.texts(table.scene)[-1]) == ([], True)
    is_open = about == "post" and text.startswith("Rain")
    assert any("a ship" in each for each in table.second.texts(table.scene)) == is_open


def test_an_outcome_that_leaves_the_asker_out_is_not_called_done(table):
    post = table.player.post(table.scene, "May I?")
    do(table, post, "flag", by=table.player, kind="ruling")
    [item] = desk(table.gm)
    press(table, item, "narrate", "/w Tam She may not.")
    assert "So the item stays" in words(table.gm.page("/desk"))


def test_an_outcome_of_a_held_post_appears_with_it_and_after_it(table):
    restrain(table, table.player, on_approval=True)
    post = table.player.post(table.scene, "I climb. [[Climb: 1d6]] [[secret Sly: 1d6]]")
    rule(table, post["rolls"][0], "narrate", text="You slip. [[Fall: 1d6]]")
    rule(table, post["rolls"][1], "narrate", text="Unseen.")
    table.gm.post(table.scene, "Tone it down.", reply_to=post["id"])
    assert table.player.posts(table.scene)[1]["to"] == "Only Player and the GMs"
    assert table.second.texts(table.scene) == rolls(table, table.second) == []
    do(table, post, "approve")
    assert table.second.texts(table.scene) == ["I climb. [[#2]]", "You slip. [[#4]]\n\n[[#2]]"]
    assert rolls(table, table.second) == ["Climb", "Fall"]
    assert [text[:6] for text in table.player.texts(table.scene)] == ["Tone i", "I clim", "You sl", "Unseen"]


def test_a_gms_defence_against_a_held_attack_opens_with_it(table):
    restrain(table, table.player, on_approval=True)
    attack = table.player.post(table.scene, "[[1d6 opposed by Tam]]")
    answer(table.gm, table, card(table.gm, attack), "[[1d6]]", table.second.character)
    assert rolls(table, table.spectator) == []
    do(table, attack, "approve")
    assert card(table.spectator, attack)["result"] == card(table.gm, attack)["result"]


def test_a_gms_edit_of_a_returned_edit_can_be_approved(table):
    post = table.player.post(table.scene, "One.")
    restrain(table, table.player, on_approval=True)
    edit(table.player, post, "Two.")
    do(table, post, "return", reason="No")
    edit(table.gm, post, "Three.")
    assert log(table, table.player)[-1] == ("edited a post that waits for approval", "")
    [item] = desk(table.gm)
    press(table, item, "accept", "")
    assert seen(table.second, post)["text"] == "Three."


def test_a_secret_can_be_revealed_while_an_edit_is_returned_and_stays_revealed(table):
    post = table.player.post(table.scene, "One. [private]A lie.[/private]")
    restrain(table, table.player, on_approval=True)
    edit(table.player, post, "[private]New.[/private] Two. [private]A lie.[/private]")
    do(table, post, "return", reason="No")
    assert "Reveal a secret" in table.gm.page(f"/p/{post['id']}/menu")
    assert attempt(table, post, "reveal", passage=0).status_code == 200
    assert seen(table.second, post)["text"] == "One. [private]A lie.[/private]"
    edit(table.player, post, "[private]New.[/private] Three. [private]A lie.[/private]")
    do(table, post, "approve")
    assert seen(table.second, post)["text"] == "Three. [private]A lie.[/private]"


def test_accepting_the_ticked_keeps_each_ones_note(table):
    post = table.gm.post(table.scene, "A bridge.")
    for person in (table.player, table.second):
        do(table, post, "flag", by=person, kind="ruling")
    items = desk(table.gm)
    notes = {f"note-{item['id']}": f"For {item['raised_by']}." for item in items}
    table.gm.send("/desk", deed="accept", item=[key(item) for item in items], **notes)
    assert [log(table, each) for each in (table.player, table.second)] == [
        [("ruled", "For Player.")],
        [("ruled", "For Second.")],
    ]


def test_two_flags_on_one_post_are_hidden_together(table):
    post = table.player.post(table.scene, "Rude.")
    for person in (table.second, table.spectator):
        do(table, post, "flag", by=person)
    sent = table.gm.send("/desk", deed="hide", item=[key(item) for item in desk(table.gm)], reason="Tone")
    assert (sent.status_code, desk(table.gm)) == (303, [])
    assert "2 dealt with." in table.gm.page("/desk")


@pytest.mark.parametrize("action", ["hide", "void"])
@pytest.mark.parametrize(
    ("notes", "reason"), [(("", "No."), "No."), (("No.", "No."), "No."), (("Rude.", "Unfair."), "Rude. Unfair.")]
)
def test_one_action_on_two_ticked_flags_has_the_notes_of_both(table, action, notes, reason):
    [roll] = table.player.post(table.scene, "Rude. [[1d6]]")["rolls"]
    for person in (table.second, table.spectator):
        assert rule(table, roll, "flag", by=person).status_code < 300
    items = desk(table.gm)
    fields = {f"note-{item['id']}": note for item, note in zip(items, notes, strict=True)}
    sent = table.gm.send("/desk", deed=action, item=[key(item) for item in items], **fields)
    assert (sent.status_code, desk(table.gm)) == (303, [])
    assert [" ".join(why.split()) for _, why in log(table, table.gm)] == [reason]


def test_an_archived_campaigns_items_leave_the_desk_until_it_is_back(table):
    for text in ("One.", "Two."):
        do(table, table.player.post(table.scene, text), "flag", by=table.second)
    first, _ = desk(table.gm)
    table.gm.api("PUT", f"{table.path}/archived", archived=True)
    assert desk(table.gm) == []
    assert "on your desk" not in table.gm.page("/")
    table.gm.api("POST", f"/desk/{first['id']}/dismiss")
    table.gm.api("PUT", f"{table.path}/archived", archived=False)
    assert len(desk(table.gm)) == 1
