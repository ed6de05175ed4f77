from tests.moderation.deeds import attempt, cursor, do, edit, history, log, news, rolls, rule, seen


def test_a_revealed_passage_brings_its_plain_rolls_but_not_its_secret_ones_or_its_past(table):
    post = table.gm.post(table.scene, "Hm. [private]Old [[A: 1d6]] [[secret B: 1d6]][/private] [private]No[/private]")
    edit(table.gm, post, post["text"].replace("Old", "New"))
    since = cursor(table.second, table.scene)
    do(table, post, "reveal", passage=0, reason="They found it")
    assert seen(table.second, post)["text"] == "Hm. [private]New [[#2]][/private]"
    assert "New" in news(table.second, table.scene, since)["posts"][0]["html"]
    assert rolls(table, table.second) == ["A"]
    assert "Old" not in str(history(table.second, post)) + table.ledger(table.second).decode()
    assert log(table, table.second) == [("revealed a private passage", "They found it")]
    assert attempt(table, post, "reveal", passage=0).status_code == 409


def test_revealing_a_passage_inside_another_tells_nobody_outside_that(table):
    post = table.gm.post(table.scene, "Hm. [private=Wren]One [private=Tam]Two[/private][/private]")
    do(table, post, "reveal", passage=1)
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
    assert rule(table, roll, "reveal").status_code == 200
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
    assert attempt(table, hidden, "reveal").status_code == 409
    assert [rule(table, post["rolls"][0], "reveal").status_code for post in (erased, held)] == [409, 409]
    assert rolls(table, table.second) == []
