from tests.support.cast import words
from tests.support.moderating import attempt, cursor, desk, do, edit, history, log, news, restrain, rolls, seen, unread


def test_a_held_post_rolls_at_once_and_reaches_readers_as_new_when_approved(table):
    court = table.open_scene("The court", approval=True)
    post = table.player.post(court, "She pleads. [[Plea: 1d20]]")
    table.second.send(f"/p/{table.gm.post(court, 'Silence.')['id']}/read")
    assert (post["state"], len(post["rolls"]), seen(table.second, post)) == ("held", 1, None)
    assert (table.verified(table.second).sealed, unread(table, table.second, court)) == (1, 0)
    since = cursor(table.second, court)
    do(table, post, "approve")
    assert table.second.texts(court) == ["Silence.", "She pleads. [[#2]]"]
    assert [each["is_new"] for each in news(table.second, court, since)["posts"]] == [True]
    assert (table.verified(table.second).sealed, unread(table, table.second, court), desk(table.gm)) == (0, 1, [])


def test_one_member_can_be_put_on_approval_and_only_they_are_told(table):
    restrain(table, table.player, on_approval=True)
    assert [each.post(table.scene, "Hm.")["state"] for each in (table.player, table.second)] == ["held", "published"]
    assert (log(table, table.player), log(table, table.second)) == ([("put Player on approval", "Because")], [])


def test_a_returned_post_is_revised_with_the_same_dice_and_its_draft_stays_private(table):
    post = table.player.post(table.open_scene("The court", approval=True), "She stabs. [[1d20]]")
    do(table, post, "strike", reason="No stabbing")
    do(table, post, "unstrike")
    assert attempt(table, post, "return").status_code == 422
    do(table, post, "return", reason="No stabbing")
    assert (seen(table.player, post)["note"], desk(table.gm)) == ("No stabbing", [])
    assert edit(table.player, post, "She bows. [[#2]]")["state"] == "held"
    do(table, post, "approve")
    assert (seen(table.second, post)["rolls"], seen(table.second, post)["flags"]) == (post["rolls"], [])
    assert (history(table.second, post), log(table, table.second)) == ([("Player", "She bows. [[#2]]")], [])
    assert b"stabs" not in table.ledger(table.second)


def test_a_returned_post_can_be_sent_again_unchanged(table):
    post = table.player.post(table.open_scene("The court", approval=True), "She bows.")
    do(table, post, "return", reason="Are you sure?")
    assert edit(table.player, post, "She bows.")["state"] == "held"
    assert [item["kind"] for item in desk(table.gm)] == ["approval"]


def test_readers_keep_the_approved_words_while_an_edit_is_held(table):
    post = table.player.post(table.scene, "She bows.")
    before = seen(table.second, post)
    restrain(table, table.player, on_approval=True)
    edit(table.player, post, "She bows. [[Charm: 1d20]]")
    assert (seen(table.second, post), rolls(table, table.second)) == (before, [])
    for person in (table.player, table.gm):
        assert "Charm" in person.page(f"/s/{table.scene}")
        assert "[[#2]]" in person.page(f"/p/{post['id']}/edit")
    assert len(history(table.player, post)) == 2
    do(table, post, "approve")
    assert (seen(table.second, post)["flags"], rolls(table, table.second)) == (["edited"], ["Charm"])


def test_a_gm_is_named_for_the_words_that_they_changed_while_a_post_waited_and_no_others(table):
    court = table.open_scene("The court", approval=True)
    changed, annotated = (table.player.post(court, "She bows.") for _ in range(2))
    edit(table.gm, changed, "She kneels.")
    edit(table.player, changed, "She kneels low.")
    edit(table.player, annotated, "She nods.")
    edit(table.gm, annotated, "She nods. [private]A lie.[/private]")
    for post in (changed, annotated):
        do(table, post, "approve")
    assert words(table.second.page(f"/s/{court}")).count("edited by a GM") == 1
    assert (seen(table.second, annotated)["flags"], history(table.second, annotated)) == ([], [("Player", "She nods.")])


def test_a_held_post_that_is_moved_somewhere_private_takes_its_rolls_there(table):
    post = table.player.post(table.open_scene("The court", approval=True), "[[Poison: 1d20]]")
    do(table, post, "move", scene=table.open_scene("The crypt", members=[table.player.member]))
    do(table, post, "approve")
    assert (rolls(table, table.player), rolls(table, table.second)) == (["Poison"], [])


def test_a_held_post_leaves_the_desk_while_it_is_hidden_or_withdrawn(table):
    post = table.player.post(table.open_scene("The court", approval=True), "Boo. [[1d6]]")
    do(table, post, "hide", reason="Later")
    edit(table.gm, post, "Hello. [[#2]]")
    assert desk(table.gm) == []
    do(table, post, "restore")
    assert (len(desk(table.gm)), seen(table.second, post)) == (1, None)
    table.player.api("DELETE", f"/posts/{post['id']}")
    assert (desk(table.gm), seen(table.second, post), table.verified().rolls) == ([], None, 1)


def test_a_blind_roll_is_kept_from_its_roller_while_its_post_waits(table):
    table.player.post(table.open_scene("The court", approval=True), "She peers. [[blind Spot: 1d20]]")
    assert (rolls(table, table.gm), rolls(table, table.player)) == (["Spot"], [])


def test_a_held_edit_shows_to_its_author_and_the_gms_alone(table):
    post = table.player.post(table.scene, "She bows.")
    restrain(table, table.player, on_approval=True)
    edit(table.player, post, "She spits.")
    pages = [each.page(f"/s/{table.scene}") for each in (table.gm, table.player, table.second)]
    assert ["She spits." in page for page in pages] == [True, True, False]
