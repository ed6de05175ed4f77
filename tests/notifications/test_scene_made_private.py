from tests.notifications.test_push_and_discord import connect
from tests.support.browser import sqlite_only


@sqlite_only
def test_what_is_queued_for_a_scene_that_turns_private_goes_only_to_those_in_it(table, clock, mail, web, reach):
    phones = reach(table.player), reach(table.second)
    connect(table, clock, web)
    table.gm.api("PUT", f"/scenes/{table.scene}/waiting", members=[table.player.member, table.second.member])
    table.gm.post(table.scene, "@Wren and @Tam, look.")
    table.gm.api("POST", f"/scenes/{table.scene}/make-private", members=[table.player.member])
    clock.passes()
    requests = web.take()
    assert [len(phone.shown(requests)) for phone in phones] == [2, 0]
    assert [each for each in requests if "webhooks" in each.path] == []
    assert {letter["To"] for letter in mail.take()} == {"player@example.org"}
