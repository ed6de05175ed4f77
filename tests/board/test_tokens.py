"""A game's own tokens, from the preview to the ledger."""

import pytest

from tests.support.cast import field, nonce, words
from tests.support.games import counter, fill, try_post


def amend(table, seq, token):
    return table.gm.call("POST", f"{table.path}/rolls/{seq}/amend", token=token, reason="A ruling")


def test_a_roll_shows_its_outcome_its_helper_and_where_each_die_came_from(awry, faces):
    faces(4, 1, 5, 6)
    post = awry.player.post(awry.scene, "[[stealth prepared: soft boots, help: Tam]]")
    [roll] = post["rolls"]
    assert (roll["expression"], roll["total"], roll["outcome"]) == ("4d6<=4", 2, "Full Success")
    assert 'aria-label="Stealth, 2 successes of 4 dice, full success, helped by Tam Underbough"' in post["html"]
    page = words(awry.second.page(f"/c/{awry.id}/rolls/{roll['seq']}"))
    assert all(part in page for part in ("4 dice under body 5", "from the sheet", "soft boots"))


def test_the_preview_gives_the_chance_of_each_outcome(awry):
    body = {"text": "[[climbing prepared]]", "character": awry.second.character}
    [roll] = awry.second.api("POST", f"/scenes/{awry.scene}/preview", **body)["rolls"]
    assert roll["outcomes"] == pytest.approx(
        {"Failure": 1 / 8, "Partial Success": 3 / 8, "Full Success": 3 / 8, "Outstanding Success": 1 / 8}
    )


def test_without_scripts_a_sheet_s_button_writes_a_token_and_a_toggle_changes_it(awry):
    path = f"/s/{awry.scene}/posts"
    stealth = f"{awry.player.character} stealth"
    assert f'name="insert" value="{stealth}"' in awry.player.page(f"/s/{awry.scene}")
    written = awry.player.send(path, text="She creeps.", insert=stealth)
    assert "She creeps. [[stealth]]</textarea>" in written.text
    toggled = awry.player.send(
        path, text="She creeps. [[stealth]]", character=awry.player.character, fix=field(written.text, "fix")
    )
    assert "[[stealth prepared]]</textarea>" in toggled.text


def test_no_dice_is_a_recorded_failure(awry):
    [roll] = awry.player.post(awry.scene, "[[arcana penalty]]")["rolls"]
    assert (roll["expression"], roll["draws"], roll["outcome"]) == ("0", [], "Failure")
    assert awry.verified().rolls == 1


def test_magic_that_goes_awry_puts_an_idea_on_the_desk_and_an_ordinary_roll_does_not(awry, faces):
    faces(6, 6, 5, 6)
    awry.player.post(awry.scene, "[[stealth]]")
    [roll] = awry.player.post(awry.scene, "[[fire magic]]")["rolls"]
    assert "awry" in roll["outcome"]
    [item] = awry.gm.api("GET", "/desk")["items"]
    assert item["note"] in words(awry.gm.page("/desk"))
    awry.gm.send("/desk", item=item["id"], deed="narrate", reason="Her boots catch fire.")
    assert awry.gm.api("GET", "/desk")["items"] == []


def test_unticking_a_reason_drops_the_last_die_and_uses_the_sheet_as_it_was(awry):
    [roll] = awry.player.post(awry.scene, "[[stealth prepared]]")["rolls"]
    fill(awry.player, focus="mental", skills=[])
    assert 'value="stealth" aria-pressed="true"' in awry.gm.page(f"/c/{awry.id}/rolls/2")
    amended = amend(awry, 2, "stealth").json
    assert (amended["expression"], amended["draws"]) == ("2d6<=4", roll["draws"][:2])
    assert amend(awry, 2, "3d6<=4").json["outcome"] == roll["outcome"]
    assert awry.verified(awry.second).amendments == 2


def test_will_is_paid_win_or_lose_and_voiding_refunds_it(fairy, faces):
    faces(3, 1)
    won, lost = fairy.player.post(fairy.scene, "[[essay muscle will 2 vs 8]] [[essay muscle will 2 vs 8]]")["rolls"]
    assert [(roll["total"], roll["outcome"]) for roll in (won, lost)] == [(8, "Success"), (6, "Failure")]
    assert "Failure by 2" in words(fairy.second.page(f"/s/{fairy.scene}"))
    assert counter(fairy, fairy.player.character, "mana") == 1
    assert try_post(fairy.player, fairy, "[[essay muscle will 2]]").status_code == 422
    fairy.gm.api("POST", f"{fairy.path}/rolls/{lost['seq']}/void", reason="Not possible")
    assert counter(fairy, fairy.player.character, "mana") == 3


def test_one_post_cannot_overspend_and_a_refused_one_spends_nothing(fairy):
    assert try_post(fairy.player, fairy, "[[essay muscle will 2]]" * 3).status_code == 422
    assert (counter(fairy, fairy.player.character, "mana"), fairy.verified().rolls) == (5, 0)


def test_an_amendment_cannot_add_will_and_refunds_what_it_takes_off(fairy):
    fairy.player.post(fairy.scene, "[[essay muscle will 1 vs 8]]")
    assert amend(fairy, 2, "essay muscle will 2 vs 8").status_code == 422
    assert amend(fairy, 2, "essay muscle +2 will 1").status_code == 200
    assert counter(fairy, fairy.player.character, "mana") == 4
    amend(fairy, 2, "essay muscle")
    assert counter(fairy, fairy.player.character, "mana") == 5


def test_a_sure_thing_makes_no_entry(fairy):
    post = fairy.player.post(fairy.scene, "She runs [[move 5]] and [[action: draws her sword]]")
    assert (post["rolls"], fairy.verified().size) == ([], 1)
    assert words(post["html"]) == "She runs move 5 and action: draws her sword"
    assert try_post(fairy.player, fairy, "[[move 6]]").status_code == 422


def test_a_sheet_that_changed_since_the_preview_stops_the_post_before_any_die(fairy):
    body = {"text": "[[essay muscle]]", "character": fairy.player.character}
    seal = fairy.player.api("POST", f"/scenes/{fairy.scene}/preview", **body)["seal"]
    fill(fairy.player, vitals={"muscle": 1})
    late = fairy.player.call("POST", f"/scenes/{fairy.scene}/posts", nonce=nonce(), previewed=seal, **body)
    assert (late.status_code, late.json["code"], fairy.verified().rolls) == (409, "changed", 0)


def test_a_language_is_read_by_those_who_knew_it_when_it_was_written(awry):
    awry.gm.post(awry.scene, "It says [language=elvish]turn back[/language].")
    fill(awry.second, languages=["Elvish"])
    assert "turn back" in awry.player.texts(awry.scene)[0]
    assert awry.second.texts(awry.scene) == ["It says [something in elvish]."]
