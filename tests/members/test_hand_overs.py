from tests.support.moderating import cursor, do, edit, news, restrain, rolls, rule


def a_past(table):
    table.gm.post(table.scene, "Rain. [private=Wren]A sign.[/private] [private=Player]Your dog barks.[/private]")
    whisper = table.gm.post(table.scene, "/w Wren A voice.")
    answer = table.player.post(table.scene, "Who?", reply_to=whisper["id"])
    table.gm.post(table.scene, "Me.", reply_to=answer["id"])
    hides = table.player.post(table.scene, "She hides. [[secret Sly: 1d6]] [[blind Spot: 1d6]]")
    rule(table, hides["rolls"][0], "narrate", text="Unseen.")
    table.player.post(table.scene, "/w gm I am away next week.", character=None)
    crypt = table.open_scene("The crypt", members=[table.player.member])
    table.player.post(crypt, "She digs.")
    return crypt


def hand_over(table, **choice):
    table.gm.api("POST", f"/characters/{table.player.character}/hand-over", member=table.second.member, **choice)


def test_a_character_changes_hands_without_its_secrets_by_default(table):
    crypt = a_past(table)
    hand_over(table)
    assert (table.second.texts(table.scene), rolls(table, table.second)) == (["Rain.", "She hides."], [])
    assert table.second.call("GET", f"/scenes/{crypt}").status_code == 404
    whisper = table.gm.post(table.scene, "/w Wren Welcome.")
    assert table.second.posts(table.scene)[-1]["id"] == whisper["id"] != table.player.posts(table.scene)[-1]["id"]


def test_the_characters_secrets_can_follow_it_but_not_its_old_players_own(table):
    crypt = a_past(table)
    hand_over(table, secrets_follow=True)
    assert table.second.texts(table.scene) == [
        "Rain. [private=Wren]A sign.[/private]",
        "/w Wren A voice.",
        "Who?",
        "Me.",
        "She hides. [[#2]]",
        "Unseen.\n\n[[#2]]",
    ]
    assert (rolls(table, table.second), table.second.texts(crypt)) == (["Sly"], ["She digs."])
    assert table.spectator.texts(table.scene) == ["Rain.", "She hides."]


def test_a_new_player_is_not_told_of_posts_whose_secrets_stay_shut(table):
    table.gm.post(table.scene, "She smiles. [private]Possessed.[/private]", character=table.player.character)
    since = cursor(table.second, table.scene)
    hand_over(table, secrets_follow=True)
    assert news(table.second, table.scene, since)["posts"] == []


def test_a_new_player_gets_nothing_that_was_said_by_or_to_anybody_else(table):
    third, gm, player = table.join("Third", character="Oriel"), table.gm, table.player
    twin = player.api("POST", f"{table.path}/characters", name="Moth")["id"]
    player.post(table.scene, "/w gm Moth plots. [private=Wren]Hush.[/private] [[secret 1d6]]", character=twin)
    den = table.open_scene("The den", members=[player.member])
    player.post(den, "Moth sleeps.", character=twin)
    vault = table.open_scene("The vault", members=[third.member])
    gm.post(vault, "A vision of her.", character=player.character)
    aside = gm.post(table.scene, "/w Oriel Psst. [private=Wren]Unheard.[/private]")
    third.post(table.scene, "Yes?", reply_to=aside["id"])
    spoken = player.post(table.scene, "She waves.")
    gm.post(table.scene, "/w Oriel She lies. [private=Wren]Unheard.[/private]", reply_to=spoken["id"])
    edit(gm, spoken, "She waves. [[secret Curse: 1d6]]")
    hand_over(table, secrets_follow=True)
    assert (table.second.texts(table.scene), rolls(table, table.second)) == (["She waves."], [])
    assert [table.second.call("GET", f"/scenes/{scene}").status_code for scene in (den, vault)] == [404, 404]


def test_a_characters_own_asides_follow_it_with_their_rolls(table):
    table.player.post(table.scene, "She nods. [private]And lies. [[Bluff: 1d20]][/private]")
    hand_over(table, secrets_follow=True)
    assert table.second.texts(table.scene) == table.player.texts(table.scene) != table.spectator.texts(table.scene)
    assert rolls(table, table.second) == rolls(table, table.player) == ["Bluff"]


def test_a_new_player_who_is_in_a_scene_already_keeps_the_earlier_of_two_seats(table):
    scenes = []
    for first, later in ((table.player, table.second), (table.second, table.player)):
        scenes.append(table.open_scene("The crypt", members=[first.member]))
        first.post(scenes[-1], "Before.")
        table.gm.api("PUT", f"/scenes/{scenes[-1]}/members/{later.member}")
        table.player.post(scenes[-1], "After.")
    hand_over(table, secrets_follow=True)
    assert [table.second.texts(scene) for scene in scenes] == [["Before.", "After."]] * 2


def test_a_secret_roll_that_waits_for_approval_follows_only_when_it_is_approved(table):
    restrain(table, table.player, on_approval=True)
    post = table.player.post(table.scene, "She hides. [[secret Sly: 1d6]]")
    hand_over(table, secrets_follow=True)
    assert rolls(table, table.second) == []
    do(table, post, "approve")
    assert [rolls(table, each) for each in (table.player, table.second, table.spectator)] == [["Sly"], ["Sly"], []]


def test_a_conversation_follows_only_as_far_as_the_character_was_in_it(table):
    third = table.join("Third", character="Oriel")
    whisper = table.gm.post(table.scene, "/w Wren, Oriel: A voice.")
    reply = third.post(table.scene, "Who?", reply_to=whisper["id"])
    last = third.post(table.scene, "Speak! [[secret Stab: 1d6]]", reply_to=reply["id"])
    rule(table, last["rolls"][0], "narrate", text="She does not notice.")
    hand_over(table, secrets_follow=True)
    assert table.second.texts(table.scene) == table.player.texts(table.scene) == [whisper["text"], "Who?", "Speak!"]
