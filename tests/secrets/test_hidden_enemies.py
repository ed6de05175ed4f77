"""What a player can learn of a non-player character before it has rolled."""

import hashlib
import json
import re

import pytest

from tests.support.games import fill, meet_troll

ATTACK = "[[muscle opposed by Troll]]"


def preview(table, text):
    return table.player.call("POST", f"/scenes/{table.scene}/preview", text=text, character=table.player.character)


def all_that_a_preview_says(table, text):
    """Through the API and the page, but for its hashes."""
    form = {"text": text, "character": table.player.character, "preview": 1}
    page = table.player.send(f"/s/{table.scene}/posts", headers={"Accept": "application/json"}, **form)
    return re.sub(r"[0-9a-f]{64}", "HASH", preview(table, text).text + page.text)


@pytest.mark.parametrize("name", ["Troll", "Troll the Hidden King", "Trol"])
def test_an_enemy_that_nobody_has_met_is_refused_like_an_unknown_name(fairy, name):
    fairy.gm.post(fairy.scene, "/w Tam Grr.", character=fairy.troll)
    fairy.gm.post(fairy.open_scene("The den", members=[fairy.second.member]), "Grr.", character=fairy.troll)
    while_it_exists = preview(fairy, f"[[muscle opposed by {name}]]")
    fairy.gm.api("POST", f"/characters/{fairy.troll}/retire")
    assert while_it_exists.status_code == 422
    assert while_it_exists.json == preview(fairy, f"[[muscle opposed by {name}]]").json


def test_an_enemy_is_met_in_a_round_and_under_the_name_that_it_had(fairy):
    stranger = fairy.gm.api("POST", f"{fairy.path}/characters", name="Stranger")["id"]
    fairy.gm.post(fairy.scene, "Hello.", character=stranger)
    fairy.gm.api("PATCH", f"/characters/{stranger}", name="Oberon")
    assert preview(fairy, "[[muscle opposed by Oberon]]").status_code == 422
    fairy.gm.api("POST", f"/scenes/{fairy.scene}/initiative", characters=[fairy.troll])
    assert preview(fairy, ATTACK).status_code == 200


@pytest.mark.parametrize("text", [ATTACK, f"{ATTACK} [[1d6+2]] [[secret 1d6+2]]", f"{ATTACK} [[999d6]]"])
def test_a_preview_is_the_same_whatever_the_enemys_sheet_says(fairy, text):
    meet_troll(fairy)
    before = all_that_a_preview_says(fairy, text)
    sheet = {"vitals": {"muscle": 0, "sinew": 7}, "health": {"current": 0, "max": 10}}
    fairy.gm.api("PATCH", f"/characters/{fairy.troll}", sheet=sheet)
    assert all_that_a_preview_says(fairy, text) == before
    assert "Troll the Hidden King defends" in before


def test_another_players_closed_sheet_is_concealed_too_and_an_open_one_is_not(fairy):
    fill(fairy.second, standing_defence="sinew")
    assert preview(fairy, "[[muscle opposed by Tam]]").json["rolls"][1]["expression"] is None
    fairy.second.api("PATCH", f"/characters/{fairy.second.character}", sheet_open=True)
    assert preview(fairy, "[[muscle opposed by Tam]]").json["rolls"][1]["expression"] == "1d6+2"


def test_no_guess_matches_the_seal_and_no_two_previews_can_be_compared(fairy):
    meet_troll(fairy)
    first, second = (preview(fairy, ATTACK).json for _ in range(2))
    assert first["seal"] != hashlib.sha256(f"{first['key']}\n0 1d6+3\n0 1d6+2".encode()).hexdigest()
    assert first["seal"] != second["seal"]
    assert first["rolls"][1]["commitment"] != second["rolls"][1]["commitment"]


def test_the_roll_opens_the_hash_that_its_preview_gave(fairy):
    meet_troll(fairy)
    promised = preview(fairy, ATTACK).json
    fairy.player.post(fairy.scene, ATTACK, nonce="a" * 32, previewed=promised["seal"])
    entry = json.loads(json.loads(fairy.ledger(fairy.player).splitlines()[-2])["body"])
    opening = f"{entry['promise_salt']}\n{entry['index']}\n{entry['expression']}"
    assert hashlib.sha256(opening.encode()).hexdigest() == promised["rolls"][1]["commitment"]
    assert fairy.verified(fairy.player).rolls == 2


def test_a_defence_that_changes_after_the_preview_throws_no_dice(fairy):
    meet_troll(fairy)
    seal = preview(fairy, ATTACK).json["seal"]
    fairy.gm.api("PATCH", f"/characters/{fairy.troll}", sheet={"vitals": {"muscle": 5}})
    body = {"text": ATTACK, "character": fairy.player.character, "nonce": "a" * 32, "previewed": seal}
    assert fairy.player.call("POST", f"/scenes/{fairy.scene}/posts", **body).json["code"] == "changed"


def test_an_edit_reads_no_token_against_a_sheet_that_has_changed_hands(fairy):
    post = fairy.player.post(fairy.scene, "She waits.")
    fairy.gm.api("POST", f"/characters/{fairy.player.character}/hand-over", member=None)
    assert fairy.player.call("PATCH", f"/posts/{post['id']}", text="[[muscle will 9]]").status_code == 403
