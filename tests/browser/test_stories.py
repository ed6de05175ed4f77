"""Whole stories of use, from start to finish."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support import machine
from tests.support.browser import PHONE, sqlite_only


def verified_entries(seat):
    seat.page.get_by_label("Campaign", exact=True).get_by_role("link", name="Roll audit").click()
    with seat.page.expect_download() as download:
        seat.link("Download the ledger").click()
    path = download.value.path()
    verdict = machine.pbp("verify", path)
    assert verdict.returncode == 0, verdict.stdout + verdict.stderr
    return [json.loads(json.loads(line)["body"]) for line in path.read_text().splitlines()[1:-1]]


def join(seat, invitation, name, character):
    seat.go(invitation).identify(name, "Make my account and join")
    seat.page.get_by_label("Character’s name").fill(character)
    seat.button("Start playing").click()
    expect(seat.post("The bell sways.")).to_be_visible()


# Every other test in a browser has SQLite.
@pytest.mark.parametrize("new_database", ["postgresql"], indirect=True)
def test_a_group_goes_from_the_set_up_link_to_a_ledger_that_verifies(new_database, seat_at, tmp_path):
    with machine.Server(tmp_path, "--workers=1", DATABASE_URL=new_database()) as server:
        gm, ada, ben = seat_at(server), seat_at(server, **PHONE), seat_at(server, **PHONE)
        gm.go(re.search(r"http\S+/setup/[\w-]+", server.output)[0]).identify("Keeper", "Make my account")
        gm.page.get_by_label("Campaign name").fill("The Lantern Road")
        gm.button("Start the campaign").click()
        gm.page.get_by_label("Title").fill("The bell tower")
        gm.button("Open the scene").click()
        gm.page.wait_for_url("**/s/*")
        gm.link("+ Invite your players").click()
        expect(gm.page.get_by_text("Friends elsewhere cannot open these links yet.")).to_be_visible()
        gm.button("Make a link").click()
        invitation = gm.page.get_by_label("Invitation link").input_value()
        gm.link("The bell tower").click()
        gm.page.wait_for_url("**/s/*")
        gm.say("The bell sways.")
        join(ada, invitation, "Ada", "Wren")
        join(ben, invitation, "Ben", "Tam")

        ada.post("The bell sways.").get_by_label("Reply").click()
        ada.say("Wren climbs. [[Athletics: 1d20+4 vs DC 13]]")
        ben.post("Wren climbs.").get_by_label("Reply").click()
        ben.say("Tam follows. [[2d6]]")
        expect(gm.post("Tam follows.")).to_contain_text("replying to Wren")
        expect(ada.post("Tam follows.").locator(".roll")).to_be_visible()
        expect(gm.page.locator(".roll .total")).to_have_count(2)
        totals = gm.page.locator(".roll .total").all_inner_texts()

        gm.choose("The bell sways.", "Open the thread")
        expect(gm.page.locator(".depth-2")).to_contain_text("Tam follows.")
        rolls = verified_entries(gm)[1:]
        assert [(roll["speaker"], str(roll["total"]), roll["nonce_by"]) for roll in rolls] == [
            ("Wren", totals[0], "client"),
            ("Tam", totals[1], "client"),
        ]
        # A server that is stopping waits for its idle connections.
        for seat in (gm, ada, ben):
            seat.context.close()
    assert "Traceback" not in server.output


@sqlite_only
def test_a_returned_post_is_revised_approved_and_amended_with_its_first_dice(table, sit):
    scene = table.open_scene("The gate", approval=True)
    player, second = sit(table.player, f"/s/{scene}", **PHONE), sit(table.second, f"/s/{scene}", **PHONE)
    player.say("Wren kills the guard. [[Attack: 1d20+5]]")
    expect(player.post("Wren kills")).to_contain_text("Waiting for a GM’s approval")
    expect(player.link("Approve…")).to_be_hidden()
    face = int(player.page.locator(".die").inner_text())
    player.go("about:blank")

    gm = sit(table.gm, "/desk")
    gm.page.get_by_label("Note", exact=True).fill("Say what you try, not what happens.")
    gm.button("Return with the note").click()
    expect(gm.page.get_by_text("Your desk is clear.")).to_be_visible()

    player.go(f"/s/{scene}")
    expect(player.post("Wren kills")).to_contain_text("Say what you try, not what happens.")
    player.link("Revise it and keep the dice").click()
    player.page.wait_for_url("**/edit")
    player.box.fill(player.box.input_value().replace("kills", "lunges at"))
    player.send.click()
    player.page.wait_for_url("**/s/*")
    table.gm.post(scene, "The torch gutters.")
    expect(second.page.locator(".post .prose")).to_have_text(["The torch gutters."])

    gm.go("/desk").button("Approve").click()
    expect(second.page.locator(".post .prose")).to_contain_text(["The torch gutters.", "Wren lunges at the guard."])
    expect(second.page.locator("#arrivals")).to_contain_text("Wren posted")
    gm.go(f"/s/{scene}").page.locator("a.roll").click()
    gm.button("It had advantage").click()
    expect(gm.panel).to_contain_text("As first rolled")
    expect(second.page.locator(".roll")).to_contain_text("amended from 1d20+5")
    gm.page.keyboard.press("Escape")

    _, roll, amendment = verified_entries(gm)
    assert roll["draws"] == [[20, face]] == amendment["draws"][:1]
    assert (roll["nonce_by"], amendment["expression"]) == ("client", "2d20kh1+5")
