"""Importing a game, from the upload to assigning its players."""

from playwright.sync_api import expect

from tests.support.browser import sqlite_only
from tests.support.pictures import png
from tests.transfer.chats import ANA, channel, discord, encoded, said

pytestmark = sqlite_only


def test_a_game_is_uploaded_confirmed_and_assigned_with_two_workers_serving(table, sit):
    page = sit(table.outsider, "/imports").page
    files = [{"name": "road.json", "mimeType": "application/json", "buffer": encoded(each)} for each in discord()]
    page.get_by_label("The exported files").set_input_files(files)
    page.get_by_role("button", name="Read the files").click()
    expect(page.get_by_text("11 posts in 2 scenes")).to_be_visible(timeout=30_000)
    assert table.outsider.api("GET", "/campaigns")["campaigns"] == []

    page.get_by_role("button", name="Import it").click()
    page.get_by_role("link", name="Assign the imported players").click(timeout=30_000)
    page.get_by_text("Assign Ana").click()
    page.get_by_role("combobox", name="To a member").select_option(label="Outsider")
    page.get_by_role("button", name="Assign to this member").click()
    expect(page.get_by_text("secrets are theirs now")).to_be_visible()
    expect(page.get_by_text("Assign Ana")).to_have_count(0)


def test_a_folder_brings_its_pictures_and_a_tick_takes_a_channels_threads_along(table, sit, tmp_path):
    (tmp_path / "road.json_Files").mkdir()
    (tmp_path / "road.json_Files/map-1A2B3.png").write_bytes(png())
    attachment = {"url": "road.json_Files/map-1A2B3.png", "fileName": "map.png"}
    (tmp_path / "road.json").write_bytes(encoded(channel([said(1, ANA, "Look", attachments=[attachment])])))
    thread = channel([said(2, ANA, "Plans")], "2", "plans", "GuildPublicThread", "the-road", categoryId="1")
    (tmp_path / "plans.json").write_bytes(encoded(thread))

    page = sit(table.outsider, "/imports").page
    page.get_by_label("Or a whole folder").set_input_files(tmp_path)
    page.get_by_role("button", name="Read the files").click()
    page.get_by_label("Make the-road private").check(timeout=30_000)
    expect(page.get_by_label("Make the-road › plans private")).to_be_checked()
    page.get_by_role("button", name="Import it").click()
    expect(page.get_by_role("link", name="Open the campaign")).to_be_visible(timeout=30_000)

    [campaign] = table.outsider.api("GET", "/campaigns")["campaigns"]
    plans, road = table.outsider.api("GET", f"/campaigns/{campaign['id']}/scenes")["scenes"]
    assert (plans["private"], road["private"]) == (True, True)
    assert 'alt="map.png"' in table.outsider.posts(road["id"])[0]["html"]
