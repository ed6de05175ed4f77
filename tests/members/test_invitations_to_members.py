import pytest

from pbp.db.session import add, transaction
from pbp.models import Member, now
from tests.deletion.steps import log
from tests.support.cast import words


def link(table, role):
    return table.gm.api("POST", f"{table.path}/invites", role=role)["code"]


def role(person, table):
    return person.api("GET", table.path)["role"]


def test_a_link_to_a_higher_role_gives_it(table):
    code = link(table, "player")
    assert "You are a spectator in this campaign now" in words(table.spectator.page(f"/join/{code}"))
    assert table.spectator.send(f"/join/{code}").status_code == 303
    assert table.spectator.post(table.scene, "My turn.")["speaker"] == "Watcher"
    assert table.player.api("POST", f"/invites/{link(table, 'gm')}/accept")["role"] == "gm"
    assert log(table.second, table) == ["became a GM by invitation", "became a player by invitation"]


def test_a_link_to_the_same_role_says_so(table):
    code = link(table, "player")
    assert "You are a player here already" in words(table.player.page(f"/join/{code}"))
    assert table.player.api("POST", f"/invites/{code}/accept")["role"] == "player"


def test_a_gm_who_tries_their_own_link_is_told_why_nothing_changes(table):
    code = link(table, "player")
    page = words(table.gm.page(f"/join/{code}"))
    assert ("a link never lowers a role" in page, "Join as" in page) == (True, False)
    assert words(table.gm.send(f"/join/{code}").text).count("a link never lowers a role") == 1
    refused = table.gm.call("POST", f"/invites/{code}/accept")
    assert (refused.status_code, refused.json["code"], role(table.gm, table)) == (409, "role", "gm")


@pytest.mark.parametrize("removed", [False, True])
def test_an_old_link_does_not_undo_a_demotion(table, removed):
    old, member = link(table, "player"), f"{table.path}/members/{table.player.member}"
    if removed:
        table.gm.api("DELETE", member)
        table.player.api("POST", f"/invites/{link(table, 'spectator')}/accept")
    else:
        table.gm.api("PATCH", member, role="spectator")
    assert "Ask a GM for a new one" in table.player.call("POST", f"/invites/{old}/accept").json["message"]
    assert role(table.player, table) == "spectator"
    assert table.spectator.api("POST", f"/invites/{old}/accept")["role"] == "player"
    assert table.player.api("POST", f"/invites/{link(table, 'player')}/accept")["role"] == "player"


def test_a_link_to_a_place_raises_a_role_and_never_lowers_one(table):
    for person, ends_as in ((table.spectator, "player"), (table.gm, "gm")):
        with table.app.app_context(), transaction():
            place = add(Member(campaign_id=table.id, name="Ash", role="player", unclaimed=True, left_at=now())).id
        code = table.gm.api("POST", f"{table.path}/places/{place}/invite")["code"]
        assert ("You stay a GM" in person.page(f"/join/{code}")) == (person is table.gm)
        assert person.api("POST", f"/invites/{code}/accept")["role"] == ends_as


@pytest.mark.parametrize("way", ["role", "link", "return"])
def test_a_new_gm_is_under_no_restraint_then_or_afterwards(table, way):
    member = f"{table.path}/members/{table.player.member}"
    table.gm.api("PUT", f"{member}/restraint", muted=True, on_approval=True)
    if way == "return":
        table.gm.api("DELETE", member)
    if way == "role":
        table.gm.api("PATCH", member, role="gm")
    else:
        table.player.api("POST", f"/invites/{link(table, 'gm')}/accept")
    page = table.gm.page(f"/c/{table.id}/members")
    assert ("On approval" in page, "Muted" in page) == (False, False)
    table.gm.api("PATCH", member, role="player")
    assert table.player.post(table.scene, "Free.")["state"] == "published"


def test_a_link_does_not_lift_a_player_s_restraints(table):
    member = f"{table.path}/members/{table.spectator.member}"
    table.gm.api("PUT", f"{member}/restraint", on_approval=True)
    table.spectator.api("POST", f"/invites/{link(table, 'player')}/accept")
    assert table.spectator.post(table.scene, "May I?")["state"] == "held"
