from datetime import timedelta

import pytest

from pbp.models import now
from tests.notifications.outside import headlines, moves
from tests.support.browser import sqlite_only
from tests.support.cast import field, words


def name(table, *people, scene=None, **terms):
    members = [person.member for person in people]
    return table.gm.api("PUT", f"/scenes/{scene or table.scene}/waiting", members=members, **terms)["waits"]


def board(person, scene):
    return {each["name"]: each["state"] for each in person.api("GET", f"/scenes/{scene}/waiting")["waits"]}


def test_the_table_sees_who_is_awaited_until_they_post_and_then_the_gm_is(table, clock):
    name(table, table.player, table.second, note="Up or down?")
    assert moves(table.player) == ["The GM is waiting on Wren"]
    assert "Your move" in table.player.page(f"/s/{table.scene}")
    page = words(table.spectator.page(f"/s/{table.scene}"))
    assert "Waiting on Up or down? W Wren due" in page
    assert "Your move" not in page

    for text in ("/ooc Is it dark?", "/w gm Can I see?"):
        table.second.post(table.scene, text)
    table.player.post(table.scene, "Up.")
    clock.passes()
    assert board(table.spectator, table.scene) == {"Wren": "done", "Tam Underbough": "open"}
    assert moves(table.player) == []

    table.second.post(table.scene, "Down.")
    clock.passes(hours=47)
    assert "Waiting on The GM Done" in words(table.player.page(f"/s/{table.scene}"))
    assert headlines(table.gm)[0] == "Everyone is waiting on you"
    for _ in range(2):
        clock.passes(days=3)
        assert headlines(table.gm)[:2] == ["Reminder: Everyone is waiting on you", "Everyone is waiting on you"]

    table.gm.post(table.scene, "The stair gives way.")
    clock.passes()
    assert board(table.gm, table.scene) == {}


def test_there_is_one_reminder_and_at_the_deadline_the_gm_gets_the_standing_orders(table, clock):
    table.player.send(f"/c/{table.id}/presence", orders="Hide behind Tam.")
    [wait] = name(table, table.player)
    clock.passes(hours=35)
    assert len(headlines(table.player)) == 1
    clock.passes(hours=2)
    assert headlines(table.player)[0] == "Reminder: The GM is waiting on Wren"
    assert moves(table.gm) == []
    clock.passes(days=30)
    assert len(headlines(table.player)) == 2
    [notice] = table.gm.api("GET", "/notifications")["notifications"]
    assert (notice["headline"], notice["text"]) == ("Wren missed the deadline", "Standing orders: Hide behind Tam.")
    assert moves(table.gm) == ["Wren missed the deadline"]

    for path in (f"/waits/{wait['id']}", f"/c/{table.id}/pace"):
        assert "Hide behind" in table.gm.page(path)
        assert "Hide behind" not in table.second.page(path)
    assert "Hide behind" not in table.second.call("GET", f"/scenes/{table.scene}/waiting").text

    page, act = table.gm.page(f"/waits/{wait['id']}"), f"/waits/{wait['id']}/act"
    assert "She hides. [[1d0]]" in table.gm.send(act, text="She hides. [[1d0]]").text
    table.gm.send(act, text="She hides. [[1d6]]", character=field(page, "character"))
    [post] = table.second.posts(table.scene)
    assert (post["speaker"], post["author"], len(post["rolls"])) == ("Wren", "Keeper", 1)
    assert board(table.second, table.scene) == {"Wren": "done"}


def test_a_gm_can_skip_and_a_player_can_pass(table, clock):
    wren, tam = name(table, table.player, table.second)
    table.gm.send(f"/waits/{wren['id']}/skip")
    table.second.api("POST", f"/waits/{tam['id']}/skip")
    assert board(table.spectator, table.scene) == {"Wren": "skipped", "Tam Underbough": "passed"}
    assert headlines(table.player)[0] == "The scene went on without Wren"
    assert table.gm.call("POST", f"/waits/{wren['id']}/skip").status_code == 409
    own = table.gm.api("GET", f"/scenes/{table.scene}/waiting")["waits"][-1]
    table.gm.api("POST", f"/waits/{own['id']}/skip")
    assert (board(table.gm, table.scene), moves(table.gm)) == ({}, [])


def test_somebody_away_is_not_reminded_or_skipped_until_they_have_been_back_a_day(table, clock):
    table.gm.api("PATCH", f"{table.path}/pace", auto_skip=True)
    table.player.api("PUT", f"{table.path}/away", until=(now() + timedelta(days=7)).isoformat())
    name(table, table.player)
    assert headlines(table.gm) == ["Wren is away"]
    assert "away until" in table.second.page(f"/s/{table.scene}")
    clock.passes(days=6, hours=23)
    assert (board(table.second, table.scene), len(headlines(table.player))) == ({"Wren": "open"}, 1)
    clock.passes(hours=2)
    assert headlines(table.player)[0].startswith("Reminder")
    clock.passes(hours=24)
    assert board(table.second, table.scene) == {"Wren": "skipped"}
    assert "skips automatically" in table.second.page(f"/c/{table.id}/log")


@sqlite_only
def test_an_absence_cannot_be_dated_back_to_undo_a_missed_deadline(table, clock):
    name(table, table.player, hours=1)
    clock.passes(hours=2)
    table.player.send(f"/c/{table.id}/away", start="2001-01-01", until=str((now() + timedelta(days=9)).date()))
    assert table.gm.api("GET", f"/scenes/{table.scene}/waiting")["waits"][0]["overdue"]


@sqlite_only
@pytest.mark.parametrize("hours", [2, 200])
def test_no_deadline_runs_while_a_scene_is_paused(table, clock, hours):
    table.gm.api("PATCH", f"{table.path}/pace", auto_skip=True)
    name(table, table.player)
    clock.passes(hours=45)
    assert table.second.send(f"/s/{table.scene}/pause").status_code == 303
    clock.passes(hours=hours)
    assert moves(table.gm) == headlines(table.gm) == ["Somebody paused the scene"]
    assert table.gm.send(f"/s/{table.scene}/resume").status_code == 303
    clock.passes(hours=23)
    assert board(table.second, table.scene) == {"Wren": "open"}
    clock.passes(hours=2)
    assert board(table.second, table.scene) == {"Wren": "skipped"}


def test_a_held_post_stops_its_authors_reminder_without_telling_the_table(table, clock):
    court = table.open_scene("The court", approval=True)
    name(table, table.player, scene=court)
    before = table.second.api("GET", f"/scenes/{court}/waiting")
    post = table.player.post(court, "I bow.")
    clock.passes(hours=47)
    assert table.second.api("GET", f"/scenes/{court}/waiting") == before
    assert (board(table.player, court), len(headlines(table.player))) == ({"Wren": "done"}, 1)
    table.gm.api("POST", f"/posts/{post['id']}/approve")
    clock.passes()
    assert board(table.second, court) == {"Wren": "done"}


def test_nobody_is_awaited_in_a_scene_that_they_have_left_or_that_has_closed(table, clock):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    assert table.gm.call("PUT", f"/scenes/{crypt}/waiting", members=[table.second.member]).status_code == 422
    name(table, table.player, scene=crypt)
    name(table, table.second)
    table.gm.api("DELETE", f"/scenes/{crypt}/members/{table.player.member}")
    assert moves(table.player) == headlines(table.player) == []
    table.gm.api("PATCH", f"/scenes/{table.scene}", closed=True)
    clock.passes(days=3)
    assert moves(table.gm) == moves(table.second) == headlines(table.gm) == []


@sqlite_only
def test_a_deadline_is_typed_in_the_gms_own_zone(table):
    day, path = (now() + timedelta(days=3)).date(), f"/s/{table.scene}/waiting"
    table.gm.send(path, members=table.player.member, due_at=f"{day}T18:30", due_at_offset="-120")
    assert table.gm.api("GET", f"/scenes/{table.scene}/waiting")["waits"][0]["due_at"] == f"{day}T16:30:00+00:00"
    for bad in ("2001-01-01T00:00", "soon", "9999-12-31T23:59"):
        refused = table.gm.send(path, members=table.player.member, due_at=bad, due_at_offset="600", note="Hurry")
        assert refused.status_code == 422
        assert "Hurry" in refused.text


def test_the_spotlight_lists_the_longest_silent_first_and_counts_no_secret(table, clock):
    table.second.post(table.scene, "I wait.")
    clock.passes(days=1)
    table.player.post(table.scene, "I climb.")
    table.second.post(table.scene, "/ooc Sorry, busy.")
    clock.passes(days=1)
    table.second.post(table.scene, "/w gm I pick her pocket.")

    def listed(person):
        return [each["name"] for each in person.api("GET", f"{table.path}/spotlight")["players"]]

    assert (listed(table.player), listed(table.gm)) == (["Second", "Player"], ["Player", "Second"])
