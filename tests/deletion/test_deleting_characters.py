from io import BytesIO

import pytest

from tests.deletion.steps import assert_imports, awaited, catch_up, log, names, rolls
from tests.support.cast import words
from tests.support.games import card, fairy_table, meet_troll
from tests.support.pictures import png


def test_a_player_deletes_a_character_made_by_mistake(table):
    path = f"/characters/{table.player.character}"
    table.player.send(path, name="Wren", portrait=(BytesIO(png()), "wren.png"))
    table.player.api("PUT", f"/scenes/{table.scene}/draft", text="Unsent", character=table.player.character, version=0)
    assert f'action="{path}/delete"' in table.player.page(path)
    assert table.player.send(f"{path}/delete").status_code == 303
    assert names(table.gm, table) == ["Tam Underbough"]
    draft = table.player.api("GET", f"/scenes/{table.scene}/draft")
    assert (draft["text"], draft["character"]) == ("Unsent", "")
    assert log(table.second, table) == ["deleted the character Wren"]
    assert b"images/" not in table.gm.call("GET", f"{table.path}/export").data.replace(b"images.jsonl", b"")
    assert_imports(table)


def test_players_hear_nothing_of_a_deleted_non_player_character(table):
    heron = table.gm.api("POST", f"{table.path}/characters", name="Heron")["id"]
    table.gm.api("DELETE", f"/characters/{heron}")
    assert (log(table.gm, table), log(table.player, table)) == (["deleted the character Heron"], [])


def test_a_character_with_a_post_is_not_deleted(table):
    table.player.post(table.scene, "Here I am.")
    for person in (table.player, table.gm):
        refused = person.send(f"/characters/{table.player.character}/delete")
        assert (refused.status_code, "Retire the character" in words(refused.text)) == (409, True)
        assert "Delete this character" not in refused.text


def test_a_character_that_has_been_attacked_is_not_deleted(app):
    table = fairy_table(app)
    meet_troll(table)
    table.player.post(table.scene, "[[combat muscle vs Troll]]")
    table.player.post(table.scene, "[[combat muscle vs Tam]]")
    assert table.gm.call("DELETE", f"/characters/{table.troll}").status_code == 409
    assert table.second.call("DELETE", f"/characters/{table.second.character}").status_code == 409


def test_rolls_made_for_it_stay_and_its_turns_and_calls_go(table):
    wren = table.player.character
    table.gm.api("POST", f"/scenes/{table.scene}/initiative", order="free")
    table.gm.api("POST", f"/scenes/{table.scene}/turns/{table.second.character}/end")
    call = table.gm.api("POST", f"/scenes/{table.scene}/calls", token="1d6")
    table.gm.api("PUT", f"/scenes/{table.scene}/waiting", members=[table.player.member])
    catch_up(table)
    before = rolls(table.second, table)

    table.player.api("DELETE", f"/characters/{wren}")
    standing = table.second.api("GET", f"/scenes/{table.scene}/round")
    assert (standing["number"], [turn["name"] for turn in standing["turns"]]) == (2, ["Tam Underbough"])
    assert [line["name"] for line in card(table.second, call)["lines"]] == ["Tam Underbough"]
    assert sorted(awaited(table.gm, table)) == [
        ("call", "Tam Underbough"),
        ("named", "Player"),
        ("turn", "Tam Underbough"),
    ]
    assert rolls(table.second, table) == before
    assert "Wren" in table.second.page(f"/c/{table.id}/rolls/{before[0]}")
    table.gm.api("POST", f"{table.path}/rolls/{before[0]}/amend", token="1d20+1", reason="It had a bonus.")

    table.second.api("DELETE", f"/characters/{table.second.character}")
    assert not table.gm.api("GET", f"/scenes/{table.scene}/round")
    assert "A roll, please." in table.gm.page(f"/s/{table.scene}")
    assert_imports(table)


def test_secrets_addressed_to_it_keep_their_readers(table):
    post = table.gm.post(table.scene, "Dusk. [private=Wren]A key.[/private]")
    note = table.gm.api("POST", f"{table.path}/notes", title="Map", text="North. [private=Wren]A door.[/private]")
    table.gm.api("DELETE", f"/characters/{table.player.character}")
    table.gm.api("PATCH", f"/posts/{post['id']}", text="Dusk. [private=Wren]A brass key.[/private]")
    assert ["brass" in each.texts(table.scene)[0] for each in (table.player, table.second)] == [True, False]
    assert "A door." in table.player.api("GET", f"/notes/{note['id']}")["text"]
    assert_imports(table)


def test_a_private_conversation_goes_on_with_its_player(table):
    whisper = table.gm.post(table.scene, "/w Wren Hush.")
    reply = table.gm.post(table.scene, "Listen.", reply_to=whisper["id"])
    table.gm.api("DELETE", f"/characters/{table.player.character}")
    table.gm.api("PATCH", f"/posts/{reply['id']}", text="Listen well.")
    for parent in (whisper, reply):
        assert table.gm.post(table.scene, "Well?", reply_to=parent["id"])["to"] == "Only Player and the GMs"
    assert [len(person.posts(table.scene)) for person in (table.player, table.second)] == [4, 0]


def spoken_in_secret(table):
    table.gm.post(table.scene, "/w Tam It was I.", character=table.player.character)


def rolled_for_in_secret(table):
    table.gm.api("POST", f"/scenes/{table.scene}/party-rolls", token="1d6")


def asked_in_a_scene_now_closed_to_them(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    table.gm.api("POST", f"/scenes/{crypt}/calls", token="1d6")
    table.gm.api("DELETE", f"/scenes/{crypt}/members/{table.player.member}")


def attacked_in_a_held_post(table):
    table.second.post(table.open_scene("The court", approval=True), "[[combat muscle vs Wren]]")


@pytest.mark.parametrize(
    "secret", [spoken_in_secret, rolled_for_in_secret, asked_in_a_scene_now_closed_to_them, attacked_in_a_held_post]
)
def test_deleting_tells_a_player_of_no_secret(app, secret):
    table = fairy_table(app)
    table.gm.api("POST", f"/scenes/{table.scene}/initiative", characters=[table.player.character])
    table.gm.api("POST", f"/scenes/{table.scene}/round/finish")
    secret(table)
    path = f"/characters/{table.player.character}"
    ledger, read = table.ledger(), table.gm.texts(table.scene)
    assert "Delete this character" in table.player.page(path)
    assert table.player.call("DELETE", path).status_code == 204
    assert table.player.get(path).status_code == 404
    assert names(table.player, table) == ["Tam Underbough"]
    assert log(table.player, table) == ["deleted the character Wren"]
    assert table.player.api("GET", f"{table.path}/rolls?character={table.player.character}")["rolls"] == []
    assert (table.ledger(), table.gm.texts(table.scene)) == (ledger, read)
    # What the secret needs of it stays with the GMs.
    assert ("Wren" in names(table.gm, table)) == (secret in (spoken_in_secret, attacked_in_a_held_post))
    catch_up(table)
    table.gm.page("/desk")
    assert_imports(table)
