from pbp.moderation import rulings
from tests.support.cast import field
from tests.support.moderating import cursor, desk, do, log, news, rule, seen


def test_an_amendment_uses_every_die_that_ever_fell_and_verifies_for_every_reader(table):
    [roll] = table.player.post(table.scene, "[[1d20+5 vs DC 15]]")["rolls"]
    first = rule(table, roll, "amend", token="2d20kh1+5", reason="Advantage", version=roll["version"]).json
    assert rule(table, roll, "amend", token="1d20", reason="Late", version=roll["version"]).status_code == 409
    assert first["draws"][:1] == roll["draws"]
    assert first["total"] == max(face for _, face in first["draws"]) + 5
    assert first["outcome"] == ("Success" if first["total"] >= 15 else "Failure")
    assert rule(table, roll, "amend", token="[[1d20]]", reason="No").json["draws"] == roll["draws"]
    assert rule(table, roll, "amend", token="1d6+2d20", reason="Yes").json["draws"][1:] == first["draws"]
    for person in (table.gm, table.player, table.second, table.spectator):
        assert (table.verified(person).size, table.verified(person).sealed) == (5, 0)


def test_forgotten_advantage_is_one_click_and_a_second_click_is_a_conflict(table):
    post = table.player.post(table.scene, "[[1d20+5]]")
    path = f"/c/{table.id}/rolls/2"
    page = table.gm.page(path)
    click = {name: field(page, name) for name in ("token", "reason", "seen")}
    assert [table.gm.send(f"{path}/amend", **click).status_code for _ in range(2)] == [303, 409]
    assert seen(table.second, post)["rolls"][0]["expression"] == "2d20kh1+5"


def test_a_void_needs_a_reason_and_is_final(table):
    post = table.player.post(table.scene, "[[1d20]]")
    [roll] = post["rolls"]
    assert [rule(table, roll, "void", reason=why).status_code for why in ("", "Too soon", "Again")] == [422, 200, 409]
    assert rule(table, roll, "amend", token="1d20+1", reason="Oh").status_code == 409
    assert seen(table.second, post)["rolls"] == [roll | {"voided": True, "void_reason": "Too soon"}]
    assert table.verified(table.second).size == 3


def test_rulings_on_a_secret_roll_are_as_secret_as_it_is(table):
    table.second.api("POST", f"{table.path}/characters", name="Player")
    post = table.player.post(table.scene, "She hides. [[secret 1d20]]")
    rule(table, post["rolls"][0], "amend", token="1d20+1", reason="Dark")
    outcome = rule(table, post["rolls"][0], "narrate", text="Unseen.").json
    assert (seen(table.player, outcome)["flags"], outcome["to"]) == (["attached"], "Only Wren and the GMs")
    assert (seen(table.second, outcome), log(table, table.second)) == (None, [])
    assert (table.verified(table.player).sealed, table.verified(table.second).sealed) == (0, 2)


def test_an_outcome_answers_only_the_questions_that_it_speaks_to(table):
    post = table.player.post(table.scene, "[[1d20]] [[1d8]] [[secret 1d6]]")
    hit, damage, sly = post["rolls"]
    for roll in post["rolls"]:
        rule(table, roll, "flag", by=table.player, kind="ruling")
    do(table, post, "flag", by=table.second, kind="ruling")
    assert rule(table, sly, "narrate", text=" ").status_code == 422
    rule(table, sly, "narrate", text="Unseen.")
    assert [item["roll"] for item in desk(table.gm)] == [hit["seq"], damage["seq"], None]
    outcome = rule(table, hit, "narrate", text="A hit.").json
    assert [item["roll"] for item in desk(table.gm)] == [damage["seq"]]
    assert seen(table.spectator, outcome)["reply_to"] == post["id"]


def test_a_roll_can_be_amended_only_so_often(table, monkeypatch):
    monkeypatch.setattr(rulings, "MAX_AMENDMENTS", 2)
    [roll] = table.player.post(table.scene, "[[1d20]]")["rolls"]
    assert [rule(table, roll, "amend", token=f"1d20+{n}", reason="Oh").status_code for n in (1, 2, 3)] == [
        200,
        200,
        409,
    ]


def test_a_ruling_clears_its_question_and_reaches_only_the_open_pages_that_show_the_roll(table):
    post = table.player.post(table.scene, "She hides. [[secret 1d20]]")
    rule(table, post["rolls"][0], "flag", by=table.player, kind="ruling")
    pages = [(each, cursor(each, table.scene)) for each in (table.player, table.second)]
    rule(table, post["rolls"][0], "void", reason="Too soon")
    assert [len(news(each, table.scene, since)["posts"]) for each, since in pages] == [1, 0]
    assert desk(table.gm) == []


def test_the_outcome_of_a_revealed_roll_reaches_all_who_read_its_whisper(table):
    [roll] = table.player.post(table.scene, "/w Tam Catch! [[1d20]]")["rolls"]
    rule(table, roll, "reveal")
    outcome = rule(table, roll, "narrate", text="He drops it.").json
    assert [bool(seen(each, outcome)) for each in (table.second, table.spectator)] == [True, False]
