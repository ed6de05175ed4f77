import re

from tests.support.moderating import attempt, cursor, desk, do, edit, history, log, news, restrain, rolls, rule, seen


def test_a_revealed_passage_brings_its_plain_rolls_but_not_its_secret_ones_or_its_past(table):
    post = table.gm.post(
        table.scene, "Hm. [private]Ancient [[A: 1d6]] [[secret B: 1d6]][/private] [private]No[/private]"
    )
    edit(table.gm, post, post["text"].replace("Ancient", "New"))
    since = cursor(table.second, table.scene)
    do(table, post, "reveal", passage=0, reason="They found it")
    assert seen(table.second, post)["text"] == "Hm. [private]New [[#2]][/private]"
    assert "New" in news(table.second, table.scene, since)["posts"][0]["html"]
    assert rolls(table, table.second) == ["A"]
    assert "Ancient" not in str(history(table.second, post)) + table.ledger(table.second).decode()
    assert log(table, table.second) == [("revealed a private passage", "They found it")]
    assert attempt(table, post, "reveal", passage=0).status_code == 409
    assert [attempt(table, post, "reveal", passage=each).status_code for each in (-1, 2, None)] == [422, 422, 409]
    assert re.findall(r'name="passage" value="(.)"', table.gm.page(f"/p/{post['id']}/reveal")) == ["1"]


def test_revealing_a_passage_inside_another_tells_nobody_outside_that(table):
    post = table.gm.post(table.scene, "Hm. [private=Wren]One [private=Tam]Two [[A: 1d6]][/private][/private]")
    do(table, post, "reveal", passage=1)
    assert (rolls(table, table.player), rolls(table, table.spectator)) == (["A"], [])
    assert "Two" in seen(table.player, post)["text"]
    assert (seen(table.second, post)["text"], log(table, table.second)) == ("Hm.", [])


def test_a_reveal_is_refused_when_the_post_changed_after_the_gm_read_it(table):
    post = table.player.post(table.scene, "Hm. [private]Harmless[/private]")
    version = table.gm.api("GET", f"/posts/{post['id']}/versions")["versions"][-1]["id"]
    edit(table.player, post, "Hm. [private]I am the killer[/private] [private]Harmless[/private]")
    assert attempt(table, post, "reveal", passage=0, version=version).status_code == 409
    assert seen(table.second, post)["text"] == "Hm."


def test_a_revealed_whisper_leaves_its_replies_private(table):
    whisper = table.player.post(table.scene, "/w gm I lie. [[Bluff: 1d20]]")
    table.gm.post(table.scene, "Noted.", reply_to=whisper["id"])
    do(table, whisper, "reveal")
    assert (table.second.texts(table.scene), rolls(table, table.second)) == (["I lie. [[#2]]"], ["Bluff"])


def test_a_revealed_roll_opens_in_the_ledger_without_the_words_around_it(table):
    [roll] = table.player.post(table.scene, "Hm. [private]Sneaky [[Sly: 1d6]][/private]")["rolls"]
    rule(table, roll, "flag", by=table.player, kind="ruling")
    assert rule(table, roll, "reveal").status_code == 200
    assert (log(table, table.second), desk(table.gm)) == ([("revealed a roll", "")], [])
    assert "Sly" in table.second.page(f"/s/{table.scene}")
    assert (rolls(table, table.second), table.verified(table.second).sealed) == (["Sly"], 0)
    assert "Sneaky" not in table.ledger(table.second).decode() + table.second.page(f"/s/{table.scene}")
    assert rule(table, roll, "reveal").status_code == 409


def test_a_revealed_scene_keeps_the_secrets_inside_it(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    table.player.post(crypt, "I dig. [[Dig: 1d6]] [[secret Sly: 1d6]]")
    table.player.post(crypt, "/w gm And pocket it.")
    table.gm.api("POST", f"/scenes/{crypt}/reveal")
    assert (table.second.texts(crypt), rolls(table, table.second)) == (["I dig. [[#2]]"], ["Dig"])


def test_revealing_a_post_that_left_a_private_scene_brings_its_rolls(table):
    post = table.player.post(table.open_scene("The crypt", members=[table.player.member]), "I dig. [[Dig: 1d6]]")
    do(table, post, "move", scene=table.scene)
    do(table, post, "reveal")
    assert (table.second.texts(table.scene), rolls(table, table.second)) == (["I dig. [[#2]]"], ["Dig"])


def test_what_is_taken_down_or_not_yet_approved_cannot_be_revealed(table):
    hidden, erased = (table.player.post(table.scene, "/w gm [[Slur: 1d6]]") for _ in range(2))
    do(table, hidden, "hide", reason="No")
    do(table, erased, "erase", reason="No")
    held = table.player.post(table.open_scene("The court", approval=True), "[[Plea: 1d6]]")
    withdrawn, waiting = (table.player.post(table.scene, "/w gm Oops.") for _ in range(2))
    table.player.api("DELETE", f"/posts/{withdrawn['id']}")
    restrain(table, table.player, on_approval=True)
    edit(table.player, waiting, "/w gm Oh.")
    assert [attempt(table, post, "reveal").status_code for post in (hidden, erased, withdrawn, waiting)] == [409] * 4
    assert [rule(table, post["rolls"][0], "reveal").status_code for post in (erased, held)] == [409, 409]
    assert rolls(table, table.second) == []


def test_revealing_one_passage_leaves_the_rolls_of_another_shut(table):
    post = table.gm.post(table.scene, "[private][[A: 1d6]][/private] [private][[B: 1d6]][/private]")
    do(table, post, "reveal", passage=0)
    assert rolls(table, table.second) == ["A"]


def test_a_roll_can_be_revealed_while_a_later_edit_of_its_post_waits(table):
    post = table.player.post(table.scene, "Hm. [[secret Sly: 1d6]]")
    restrain(table, table.player, on_approval=True)
    edit(table.player, post, "Oh. [[#2]]")
    assert rule(table, post["rolls"][0], "reveal").status_code == 200
    assert table.second.texts(table.scene) == ["Hm. [[#2]]"]


def test_a_roll_stays_behind_in_its_private_scene_until_it_is_revealed(table):
    post = table.player.post(table.open_scene("The crypt", members=[table.player.member]), "I dig. [[Dig: 1d6]]")
    assert rule(table, post["rolls"][0], "reveal").status_code == 409
    do(table, post, "move", scene=table.scene)
    assert rolls(table, table.second) == []
    assert rule(table, post["rolls"][0], "reveal").status_code == 200
    assert (rolls(table, table.second), seen(table.second, post)) == (["Dig"], None)
    assert post["id"] not in table.second.page(f"/c/{table.id}/rolls")
    assert b"I dig" not in table.ledger(table.second)
