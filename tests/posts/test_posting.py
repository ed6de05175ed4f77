import json

import pytest

from pbp import markup
from tests.support.cast import field, nonce, words


def entries(table, kind):
    lines = [json.loads(line) for line in table.ledger().splitlines()[1:-1]]
    return [body for line in lines if (body := json.loads(line["body"]))["kind"] == kind]


def test_a_post_is_rendered_and_read_by_the_whole_table(table):
    post = table.player.post(table.scene, "She **listens**.\n<script>alert(1)</script>")
    assert post["speaker"] == "Wren"
    assert "<strong>listens</strong>" in post["html"]
    assert "<script>" not in post["html"]
    assert table.spectator.posts(table.scene) == [post]
    assert post["html"] in table.second.page(f"/s/{table.scene}")


def test_a_roll_is_thrown_entered_and_shown_as_a_chip(table):
    post = table.player.post(table.scene, "She looks. [[Perception: 1d20+5 vs DC 15]]")
    [roll], [entry] = post["rolls"], entries(table, "roll")
    [[sides, face]] = roll["draws"]
    assert (sides, roll["total"], roll["expression"]) == (20, face + 5, "1d20+5")
    assert roll["outcome"] == ("Success" if face >= 10 else "Failure")
    assert post["text"] == f"She looks. [[#{roll['seq']}]]"
    assert f'aria-label="Perception, 1d20+5, total {face + 5}, vs DC 15, {roll["outcome"].lower()}' in post["html"]
    assert (entry["token"], entry["speaker"], entry["post"]) == ("Perception: 1d20+5 vs DC 15", "Wren", post["id"])
    assert table.verified(table.spectator).opened_texts == 1


def test_equal_rolls_in_one_post_get_their_own_indexes_and_open_ones_come_first(table):
    text = "[[secret 1d20]] [[2#1d20]] [[1d6, 1d20]]"
    preview = table.player.api("POST", f"/scenes/{table.scene}/preview", text=text)
    table.player.post(table.scene, text)
    expected = [("1d20", 0), ("1d20", 1), ("1d6", 0), ("1d20", 2), ("1d20", 3)]
    assert [(entry["expression"], entry["index"]) for entry in entries(table, "roll")] == expected
    assert [(roll["expression"], roll["index"]) for roll in preview["rolls"]] == expected
    assert entries(table, "roll")[-1]["token"] == "secret 1d20"
    assert table.verified(table.second).sealed == 1


def test_a_preview_names_the_key_and_stores_nothing(table):
    before = table.ledger()
    preview = table.player.api("POST", f"/scenes/{table.scene}/preview", text="[[1d20+5 vs DC 15]]")
    assert (preview["campaign"], preview["member"]) == (table.id, table.player.member)
    assert preview["key"] == entries(table, "key")[0]["public_key"]
    assert preview["rolls"][0]["chance"] == pytest.approx(0.55)
    assert table.ledger() == before
    assert table.gm.posts(table.scene) == []
    assert table.player.call("POST", f"/scenes/{table.scene}/preview", text="x", nonce=nonce()).status_code == 422


def test_the_ledger_records_who_picked_the_nonce(table):
    table.player.post(table.scene, "[[1d6]]", nonce="a" * 32)
    table.player.post(table.scene, "[[1d6]]")
    served = field(table.player.page(f"/s/{table.scene}"), "server_nonce")
    table.player.send(f"/s/{table.scene}/posts", text="[[1d6]]", server_nonce=served)
    rolls = entries(table, "roll")
    assert [roll["nonce_by"] for roll in rolls] == ["client", "server", "server"]
    assert (rolls[0]["nonce"], rolls[2]["nonce"]) == ("a" * 32, served)


def test_the_same_submission_again_returns_the_first_even_after_the_scene_closes(table):
    once = nonce()
    first = table.player.post(table.scene, "One\n[[1d20]]", nonce=once)
    table.gm.api("PATCH", f"/scenes/{table.scene}", closed=True)
    assert table.player.post(table.scene, "One\r\n[[1d20]]", nonce=once) == first
    assert table.verified().rolls == 1


def test_other_words_under_a_used_nonce_are_a_conflict_that_names_the_first_post(table):
    once = nonce()
    first = table.player.post(table.scene, "[[1d20]]", nonce=once)
    again = table.player.call("POST", f"/scenes/{table.scene}/posts", text="[[1d20+1]]", nonce=once)
    assert (again.status_code, again.json["post"]) == (409, first["id"])
    assert first["id"] in again.json["message"]
    assert table.second.post(table.scene, "[[1d20]]", nonce=once)["id"] != first["id"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[1d20]] and then [[4d6r1]]", "4d6rr1"),
        ("[[1d20]] [private=Nobody]x[/private]", "Nobody"),
        ("[[50#1d6]] [[50#1d6]] [[1d6]]", "100 rolls"),
        ("[[1000d6]] [[1000d6]] [[1d6]]", "2,000 dice"),
        ("[[1d20]]" + "x" * markup.MAX_LENGTH, "50,000"),
        ("[[1d20]] \0", "U+0000"),
        ("[[1d20]] \ud800", "U+D800"),
        (" \n ", "Write something"),
    ],
    ids=range(8),
)
def test_a_refused_post_throws_no_dice_and_leaves_its_nonce_unused(table, text, cause):
    once = nonce()
    refused = table.player.call("POST", f"/scenes/{table.scene}/posts", text=text, nonce=once)
    assert refused.status_code == 422
    assert cause in refused.json["message"]
    assert table.verified().size == 1
    assert table.player.post(table.scene, "[[1d20]]", nonce=once)["rolls"][0]["seq"] == 2


@pytest.mark.parametrize("bad", ["", "A" * 32, "a" * 31, "a" * 32 + "\n"])
def test_a_malformed_nonce_is_refused(table, bad):
    assert table.player.call("POST", f"/scenes/{table.scene}/posts", text="x", nonce=bad).status_code == 422


def test_without_scripts_a_refusal_keeps_the_draft_and_its_fix_is_a_button(table):
    path, once = f"/s/{table.scene}/posts", nonce()
    refused = table.player.send(path, text="🧗 Up </textarea>\r\n[[4d6r1]]", server_nonce=once)
    assert refused.status_code == 422
    assert "🧗 Up &lt;/textarea&gt;\n[[4d6r1]]</textarea>" in refused.text
    assert field(refused.text, "server_nonce") == once
    fixed = table.player.send(path, text="🧗 Up </textarea>\r\n[[4d6r1]]", fix=field(refused.text, "fix"))
    assert "[[4d6rr1]]</textarea>" in fixed.text
    assert "8 to 24" in words(fixed.text)
    assert table.gm.posts(table.scene) == []


def test_without_scripts_a_used_nonce_is_replaced_and_the_draft_kept(table):
    path, once = f"/s/{table.scene}/posts", nonce()
    table.player.send(path, text="First", server_nonce=once)
    again = table.player.send(path, text="Second", server_nonce=once)
    assert again.status_code == 409
    assert "Second</textarea>" in again.text
    table.player.send(path, text="Second", server_nonce=field(again.text, "server_nonce"))
    assert table.gm.texts(table.scene) == ["First", "Second"]


def test_a_draft_is_handed_back_when_its_scene_can_no_longer_be_reached(table):
    table.gm.api("DELETE", f"{table.path}/members/{table.player.member}")
    response = table.player.send(f"/s/{table.scene}/posts", text="An evening’s work")
    assert response.status_code == 404
    assert "An evening’s work</textarea>" in response.text


def test_a_gm_narrates_or_speaks_as_anybody_and_a_player_only_as_their_own(table):
    heron = table.gm.api("POST", f"{table.path}/characters", name="Heron")["id"]
    voices = (None, heron, table.player.character)
    posts = [table.gm.post(table.scene, "Hm.", character=each) for each in voices]
    assert [(post["speaker"], post["author"]) for post in posts] == [
        ("Narrator", "Keeper"),
        ("Heron", "Keeper"),
        ("Wren", "Keeper"),
    ]
    assert "Wren by Keeper" in words(table.second.page(f"/s/{table.scene}"))
    path = f"/scenes/{table.scene}/posts"
    assert table.second.call("POST", path, text="x", character=table.player.character).status_code == 403
    assert table.second.call("POST", path, text="x", character=heron).status_code == 404


def test_a_token_uses_the_numbers_and_rolls_on_the_sheet(table):
    sheet = {"numbers": {"STR": 3}, "rolls": {"longsword": "1d20+STR+2"}}
    table.player.api("PATCH", f"/characters/{table.player.character}", sheet=sheet)
    post = table.player.post(table.scene, "[[1d8+STR]] [[longsword adv]]")
    assert [roll["expression"] for roll in post["rolls"]] == ["1d8+3", "2d20kh1+3+2"]


def test_a_citation_never_rolls_again_and_does_not_pass_for_a_roll(table):
    roll = table.player.post(table.scene, "[[Climb: 1d20]]")["rolls"][0]
    citing = table.second.post(table.scene, f"As in [[#{roll['seq']}]]")
    assert citing["rolls"] == []
    assert words(citing["html"]) == f"As in see roll #2 ( Wren , Climb : {roll['total']})"
    assert 'class="roll' not in citing["html"]
    assert table.verified().rolls == 1
