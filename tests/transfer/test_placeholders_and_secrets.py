"""A member who is handed an imported place stands in every secret exactly as the place did."""

from tests.support.cast import words
from tests.transfer.chats import Game
from tests.transfer.test_archives import gone


def moved(table, *people):
    """Imports the game anew. These people join it first, and are then handed their old places."""
    game = Game(table.gm, gone(table))
    game.admit(table.gm, "Keeper")
    for person in people:
        game.hand(person.name, game.admit(person))
    return game


def test_new_words_still_leave_out_a_player_who_had_handed_the_character_on(table):
    post = table.gm.post(table.scene, "Rain. [private=Wren]A sign.[/private]")
    handing = {"member": table.second.member, "secrets_follow": True}
    table.gm.api("POST", f"/characters/{table.player.character}/hand-over", **handing)
    moved(table, table.player, table.second)
    assert "A sign" in table.player.texts(table.scene)[0]
    table.gm.api("PATCH", f"/posts/{post['id']}", text="Rain. [private=Wren]An omen.[/private]")
    assert ["An omen" in each.texts(table.scene)[0] for each in (table.player, table.second)] == [False, True]


def test_a_reply_reaches_a_member_whose_place_has_changed_hands_twice(table):
    whisper = table.gm.post(table.scene, "/w Player Are you free on Sunday?")
    more = table.gm.post(table.scene, "Or Monday?", reply_to=whisper["id"])
    for _ in range(2):
        moved(table, table.player)
    table.gm.post(table.scene, "Well?", reply_to=more["id"])
    assert table.player.texts(table.scene)[-1] == "Well?"


def test_a_private_scene_names_and_calls_on_only_the_places_that_have_seats(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    moved(table)
    assert "Only Player and the GMs can read it" in words(table.gm.page(f"/s/{crypt}"))
    [call] = table.gm.api("POST", f"/scenes/{crypt}/calls", token="1d20")["calls"]
    assert [line["name"] for line in call["lines"]] == ["Wren"]
