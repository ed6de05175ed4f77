"""An answer that a GM voids is asked for again."""

from tests.support.games import answer, card
from tests.support.moderating import rule
from tests.support.outbox import drain


def waits(table):
    with table.app.app_context():
        drain()
    found = table.gm.api("GET", f"/scenes/{table.scene}/waiting")["waits"]
    return [(each["kind"], each["state"]) for each in found]


def test_voiding_an_answer_waits_for_it_again(table):
    post = table.gm.api("POST", f"/scenes/{table.scene}/calls", token="1d20", characters=[table.player.character])
    assert waits(table) == [("call", "open")]
    made = answer(table.player, table, card(table.player, post), "[[1d20]]").json
    waits(table)
    table.gm.post(table.scene, "So.")
    assert waits(table) == []
    assert rule(table, made["rolls"][0], "void", reason="Again").status_code == 200
    assert card(table.player, post)["lines"][0]["tokens"]
    assert waits(table) == [("call", "open")]
