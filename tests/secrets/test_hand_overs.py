from tests.moderation.deeds import cursor, news, rolls, rule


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


def test_an_heir_is_not_told_of_posts_whose_secrets_stay_shut(table):
    table.gm.post(table.scene, "She smiles. [private]Possessed.[/private]", character=table.player.character)
    since = cursor(table.second, table.scene)
    hand_over(table, secrets_follow=True)
    assert news(table.second, table.scene, since)["posts"] == []
