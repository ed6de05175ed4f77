from pbp.moderation import log as moderation_log
from tests.support.moderating import do, log, rule


def test_every_act_is_logged_with_who_and_why_and_players_see_their_part(table):
    post, whisper = table.player.post(table.scene, "[[1d20]]"), table.player.post(table.scene, "/w gm Psst.")
    actions = ["hide", "restore", "pin", "unpin", "lock", "unlock", "strike", "unstrike"]
    for action in actions:
        do(table, post, action, reason=action)
    do(table, whisper, "erase", reason="erase")
    rule(table, post["rolls"][0], "void", reason="void")
    table.gm.api("PATCH", f"/scenes/{table.scene}", title="Dusk", reason="rename")
    assert [why for _, why in log(table, table.player)] == [*actions, "erase", "void", "rename"]
    assert [why for _, why in log(table, table.second)] == [*actions, "void", "rename"]
    assert {line["actor"] for line in table.second.api("GET", f"{table.path}/log")["lines"]} == {"Keeper"}


def test_paging_loses_no_line_of_an_act_that_wrote_several(table, monkeypatch):
    path = f"/characters/{table.player.character}/hand-over"
    table.gm.api("POST", path, member=table.second.member, secrets_follow=True)
    monkeypatch.setattr(moderation_log, "PAGE", 1)
    [newest] = table.gm.api("GET", f"{table.path}/log")["lines"]
    [older] = table.gm.api("GET", f"{table.path}/log?before={newest['id']}")["lines"]
    assert (older["act"], newest["act"]) == ("handed Wren to Second", "let Second read the past secrets of Wren")
