import pytest

from tests.support.cast import words
from tests.support.games import answer, card, counter, fill, meet_troll, try_post
from tests.support.moderating import edit, restrain, rule, seen


def test_an_attack_is_sealed_from_every_player_until_the_defender_answers(fairy):
    post = fairy.player.post(fairy.scene, "She lunges. [[1d4]] [[combat muscle will 2 vs Tam]]")
    seq = fairy.gm.posts(fairy.scene)[0]["rolls"][1]["seq"]
    for person in (fairy.player, fairy.second):
        [seen] = person.posts(fairy.scene)
        assert (len(seen["rolls"]), fairy.verified(person).sealed) == (1, 1)
        assert "sealed until it is answered" in seen["html"]
        assert b"will 2" not in fairy.ledger(person)
    for action, body in (("amend", {"token": "1d6"}), ("reveal", {})):
        assert fairy.gm.call("POST", f"{fairy.path}/rolls/{seq}/{action}", reason="x", **body).status_code == 409
    call = card(fairy.second, post)
    assert "defend sinew" in call["lines"][0]["tokens"]
    assert answer(fairy.player, fairy, call, "[[defend sinew]]").status_code == 403
    answer(fairy.second, fairy, call, "[[defend sinew]]")
    assert len(fairy.spectator.posts(fairy.scene)[0]["rolls"]) == 2
    assert fairy.verified(fairy.spectator).sealed == 0


def test_a_higher_attack_does_the_difference_which_the_gm_applies_once(fairy, faces):
    faces(5, 4)
    post = fairy.player.post(fairy.scene, "[[combat muscle vs Tam]]")
    call = card(fairy.second, post)
    assert fairy.gm.call("POST", f"/calls/{call['id']}/damage").status_code == 409
    answer(fairy.second, fairy, call, "[[defend sinew]]")
    assert card(fairy.spectator, post)["result"] == "Hit for 2"
    assert "Wren against Tam Underbough Hit for 2" in words(fairy.second.page(f"/s/{fairy.scene}"))
    assert "Take 2 health from Tam Underbough" in fairy.gm.page("/desk")
    assert [fairy.gm.send(f"/calls/{call['id']}/damage").status_code for _ in range(2)] == [303, 409]
    assert counter(fairy, fairy.second.character, "health") == 8
    assert fairy.gm.api("GET", "/desk")["items"] == []


def test_a_non_player_character_defends_at_once_and_wins_a_tie(fairy, faces):
    faces(4, 5)
    meet_troll(fairy)
    post = fairy.player.post(fairy.scene, "[[combat muscle vs Troll]]")
    assert [(roll["speaker"], roll["total"]) for roll in post["rolls"]] == [("Wren", 7), ("Troll the Hidden King", 7)]
    assert card(fairy.second, post)["result"] == "No hit"


def test_a_standing_defence_is_signed_under_the_attacker_s_nonce_and_verifies(fairy):
    fill(fairy.second, standing_defence="sinew")
    post = fairy.player.post(fairy.scene, "[[combat muscle vs Tam]] [[1d6+2]]", nonce="b" * 32)
    assert [roll["expression"] for roll in post["rolls"]] == ["1d6+3", "1d6+2", "1d6+2"]
    report = fairy.verified(fairy.spectator)
    assert (report.rolls, report.server_nonces) == (3, 0)
    assert b"defend sinew" in fairy.ledger()


def test_a_gm_who_must_defend_is_not_shown_the_attack(fairy):
    fairy.gm.api("PATCH", f"/characters/{fairy.troll}", sheet={"standing_defence": "ask"})
    meet_troll(fairy)
    post = fairy.player.post(fairy.scene, "[[combat muscle +7531 vs Troll]]")
    total = str(fairy.gm.posts(fairy.scene)[0]["rolls"][0]["total"])
    fairy.gm.post(fairy.scene, "[[#2]]")
    pages = (f"/s/{fairy.scene}", "/desk", f"/c/{fairy.id}/rolls", f"/c/{fairy.id}/rolls/2")
    assert not any(total in words(fairy.gm.page(path)).split() for path in pages)
    answer(fairy.gm, fairy, card(fairy.gm, post), "[[defend muscle]]", fairy.troll)
    assert total in words(fairy.player.page(f"/s/{fairy.scene}")).split()


def test_calling_it_off_opens_and_voids_the_attack_and_refunds_it(fairy):
    post = fairy.player.post(fairy.scene, "[[combat muscle will 2 vs Tam]]")
    call = card(fairy.second, post)
    fairy.gm.api("POST", f"/calls/{call['id']}/close")
    assert fairy.second.posts(fairy.scene)[0]["rolls"][0]["voided"]
    assert counter(fairy, fairy.player.character, "mana") == 5
    assert answer(fairy.second, fairy, call, "[[defend sinew]]").status_code == 409


def test_under_approval_the_attack_opens_only_when_the_defence_is_approved(fairy):
    fairy.gm.api("PATCH", f"/scenes/{fairy.scene}", approval=True)
    post = fairy.player.post(fairy.scene, "[[combat muscle vs Tam]]")
    assert answer(fairy.second, fairy, card(fairy.player, post), "[[defend sinew]]").status_code == 404
    fairy.gm.api("POST", f"/posts/{post['id']}/approve")
    defence = answer(fairy.second, fairy, card(fairy.second, post), "[[defend sinew]]").json
    assert fairy.verified(fairy.player).sealed == 2
    fairy.gm.api("POST", f"/posts/{defence['id']}/approve")
    assert fairy.verified(fairy.player).sealed == 0


def test_an_attack_that_the_defender_could_not_read_is_refused(fairy):
    assert "could not defend" in try_post(fairy.player, fairy, "/w gm [[combat muscle vs Tam]]").json["message"]


def test_plain_dice_can_be_opposed_under_any_rules(table, faces):
    faces(12, 9)
    post = table.player.post(table.scene, "[[1d20+1 opposed by Tam]]")
    answer(table.second, table, card(table.second, post), "[[1d20+2]]")
    assert card(table.player, post)["result"] == "Wins by 2"


def test_an_attack_in_a_secret_or_in_a_held_edit_shows_no_card_to_the_rest(fairy):
    secret = fairy.player.post(fairy.scene, "She smiles. [private=Tam][[combat muscle vs Tam]][/private]")
    held = fairy.player.post(fairy.scene, "She waits.")
    restrain(fairy, fairy.player, on_approval=True)
    edit(fairy.player, held, "She waits. [[combat muscle vs Tam]]")
    people = (fairy.player, fairy.second, fairy.spectator)
    assert [[len(seen(each, post)["calls"]) for each in people] for post in (secret, held)] == [[1, 1, 0], [1, 0, 0]]
    fairy.gm.api("POST", f"/posts/{held['id']}/approve")
    assert len(seen(fairy.spectator, held)["calls"]) == 1


def test_each_attack_does_its_own_damage(fairy, faces):
    faces(6, 1, 6, 1)
    meet_troll(fairy)
    post = fairy.player.post(fairy.scene, "[[combat muscle vs Troll]] [[combat muscle vs Troll]]")
    first, _ = seen(fairy.gm, post)["calls"]
    fairy.gm.api("POST", f"/calls/{first['id']}/damage")
    assert [call["applied"] for call in seen(fairy.gm, post)["calls"]] == [True, False]


@pytest.mark.parametrize("side", [0, 1], ids=["attack", "defence"])
def test_a_contest_with_a_voided_roll_has_no_result_and_does_no_damage(fairy, faces, side):
    faces(6, 1)
    meet_troll(fairy)
    post = fairy.player.post(fairy.scene, "[[combat muscle vs Troll]]")
    rule(fairy, post["rolls"][side], "void", reason="Out of reach")
    call = card(fairy.gm, post)
    assert (call.get("result"), fairy.gm.call("POST", f"/calls/{call['id']}/damage").status_code) == (None, 409)


def test_only_a_gm_is_offered_a_non_player_characters_name_and_nobody_fights_the_retired(fairy):
    slips = [try_post(each, fairy, "[[1d6 opposed by Trol]]").json["message"] for each in (fairy.gm, fairy.player)]
    assert ["Hidden King" in message for message in slips] == [True, False]
    fairy.second.api("POST", f"/characters/{fairy.second.character}/retire")
    assert "No character that you have met" in try_post(fairy.player, fairy, "[[1d6 opposed by Tam]]").json["message"]
