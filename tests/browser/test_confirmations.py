"""What cannot be undone asks first, and an open page survives the end of its scene."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, sqlite_only
from tests.support.cast import Person

pytestmark = sqlite_only
NO_SCRIPTS = PHONE | {"java_script_enabled": False}


def asks_first(seat, opener, answer):
    """The button that acts is out of reach until the warning has been opened."""
    expect(seat.button(answer)).to_be_hidden()
    seat.page.get_by_text(opener, exact=True).last.click()
    seat.button(answer).click()


def test_destroying_a_recap_asks_first(sit, table):
    chapter = table.gm.api("POST", f"{table.path}/chapters", title="One", recap="They fled.")["id"]
    gm = sit(table.gm, f"/c/{table.id}/chapters?change={chapter}", **NO_SCRIPTS)
    asks_first(gm, "Remove the marker…", "Remove the marker and its recap")
    expect(gm.page.get_by_text("No sessions are marked yet")).to_be_visible()


def test_suspending_asks_first(sit, table):
    admin = sit(Person(table.app, "Admin", is_admin=True), "/admin", **NO_SCRIPTS)
    asks_first(admin, "Suspend…", "Suspend Watcher")
    expect(admin.page.get_by_text("Watcher is suspended")).to_be_visible()


def test_other_acts_that_cannot_be_undone_ask_first(sit, table):
    crypt = table.open_scene("The crypt", private=True)
    gm = sit(table.gm, f"/s/{crypt}/settings", **NO_SCRIPTS)
    asks_first(gm, "Let in, with the past…", "Show all of it to Watcher")
    expect(gm.page.get_by_text("reads all of it")).to_be_visible()
    asks_first(gm.go("/account"), "Sign out everywhere…", "Sign out everywhere")
    expect(gm.page.get_by_text("You are signed out everywhere.")).to_be_visible()


@pytest.mark.parametrize(("method", "ending"), [("POST", "/make-private"), ("DELETE", "")])
def test_an_open_page_closes_with_its_scene_and_keeps_its_draft(wren, table, method, ending):
    wren.expects("404")
    wren.box.fill("Half a thought")
    table.gm.api(method, f"/scenes/{table.scene}{ending}")
    expect(wren.page.get_by_text("This scene is no longer yours to read.")).to_be_visible()
    expect(wren.box).to_have_value("Half a thought")
