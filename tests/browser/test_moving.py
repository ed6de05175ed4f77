from playwright.sync_api import expect

from tests.support.browser import sqlite_only
from tests.transfer.chats import discord, encoded

pytestmark = sqlite_only


def test_a_game_is_uploaded_confirmed_and_handed_out_with_two_workers_serving(table, sit):
    page = sit(table.outsider, "/imports").page
    files = [{"name": "road.json", "mimeType": "application/json", "buffer": encoded(each)} for each in discord()]
    page.get_by_label("The exported files").set_input_files(files)
    page.get_by_role("button", name="Read the files").click()
    expect(page.get_by_text("11 posts in 2 scenes")).to_be_visible(timeout=30_000)
    assert table.outsider.api("GET", "/campaigns")["campaigns"] == []

    page.get_by_role("button", name="Import it").click()
    page.get_by_role("link", name="Hand out the places").click(timeout=30_000)
    page.get_by_text("Hand over Ana").click()
    page.get_by_role("combobox", name="To a member").select_option(label="Outsider")
    page.get_by_role("button", name="Hand it over").click()
    expect(page.get_by_text("The place is theirs")).to_be_visible()
    expect(page.get_by_text("Hand over Ana")).to_have_count(0)
