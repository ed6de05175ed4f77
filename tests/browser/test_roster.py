"""An open composer's To list, As list and completions follow who is at the table."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import sqlite_only
from tests.support.cast import PASSWORD

pytestmark = sqlite_only


def to_list(seat):
    return seat.page.locator("#audience option:not([hidden])")


def as_list(seat):
    return seat.page.locator("#composer [name=character] option")


def speaker(seat):
    return seat.page.locator("#composer [name=character]")


@pytest.mark.parametrize("where", ["scene", "thread"])
def test_the_to_list_and_completions_follow_the_table_and_leave_the_draft_alone(table, sit, where):
    root = table.gm.post(table.scene, "A gap.")
    wren = sit(table.player, f"/p/{root['id']}/thread" if where == "thread" else None)
    wren.page.locator("#audience").select_option("Keeper")
    wren.page.keyboard.type("Who is ")

    nia = table.join("Nia", character="Oriel")
    expect(to_list(wren)).to_have_text(["all", "GMs", "Tam Underbough", "Oriel", "Keeper", "Second", "Watcher", "Nia"])
    expect(wren.page.locator("#audience")).to_have_value("Keeper")
    wren.page.keyboard.type("@Or")
    wren.page.keyboard.press("Tab")

    nia.api("PATCH", f"/characters/{nia.character}", name="Orla")
    expect(to_list(wren)).to_contain_text(["Orla"])
    table.second.send("/account/delete", password=PASSWORD)
    expect(to_list(wren)).to_have_text(["all", "GMs", "Orla", "Keeper", "Watcher", "Nia"])
    table.gm.api("DELETE", f"{table.path}/members/{nia.member}")
    expect(to_list(wren)).to_have_text(["all", "GMs", "Keeper", "Watcher"])
    expect(wren.box).to_have_value('/w "Keeper": Who is @Oriel ')
    expect(wren.box).to_be_focused()


def test_a_newcomer_speaks_as_the_character_that_they_have_just_made(table, sit):
    nia = table.join("Nia")
    seat = sit(nia)
    expect(seat.link("Roll from the sheet")).to_be_hidden()
    oriel = nia.api("POST", f"{table.path}/characters", name="Oriel")["id"]
    expect(speaker(seat)).to_have_value(oriel)
    expect(seat.link("Roll from the sheet")).to_have_attribute("href", f"/s/{table.scene}/sheet/{oriel}")


def test_a_draft_never_changes_its_speaker_by_itself(table, wren, sit):
    wren.expects(403, 409)
    tam = sit(table.second)
    wren.box.fill("Wren bows.")
    owl = table.player.api("POST", f"{table.path}/characters", name="Owl")["id"]
    expect(as_list(wren)).to_have_text(["Wren", "Owl", "Player"])
    expect(speaker(wren)).to_have_value(table.player.character)

    table.gm.api("POST", f"/characters/{table.player.character}/hand-over", member=table.second.member)
    expect(as_list(tam)).to_have_text(["Wren", "Tam Underbough", "Second"])
    expect(speaker(tam)).to_have_value(table.second.character)
    expect(as_list(wren)).to_have_text(["Owl", "Player", "Choose…"])
    wren.page.reload()
    wren.send.click()
    expect(wren.caution).to_contain_text("Choose who speaks")
    speaker(wren).select_option(owl)
    expect(as_list(wren)).to_have_text(["Owl", "Player"])
    wren.submit()
    assert [post["speaker"] for post in table.gm.posts(table.scene)] == ["Owl"]

    table.player.api("POST", f"/characters/{owl}/retire")
    expect(as_list(wren)).to_have_text(["Player"])
    expect(wren.link("Roll from the sheet")).to_be_hidden()


def test_a_gm_keeps_the_character_of_a_player_who_left_as_a_voice_only(table, sit):
    gm = sit(table.gm)
    table.gm.api("POST", f"{table.path}/characters", name="Troll")
    table.gm.api("DELETE", f"{table.path}/members/{table.second.member}")
    expect(as_list(gm)).to_have_text(["Narrator", "Troll", "Wren (for Player)", "Tam Underbough"])
    expect(to_list(gm)).to_have_text(["all", "GMs", "Troll", "Wren", "Player", "Watcher"])


def test_a_private_scene_offers_only_its_readers(table, sit):
    scene = table.open_scene("The cellar", private=True, members=[table.player.member])
    wren = sit(table.player, f"/s/{scene}")
    expect(to_list(wren)).to_have_text(["scene", "GMs", "Keeper"])
    wren.box.fill("Wren waits.")
    table.gm.api("PUT", f"/scenes/{scene}/members/{table.second.member}")
    expect(to_list(wren)).to_have_text(["scene", "GMs", "Tam Underbough", "Keeper", "Second"])


def test_an_editor_learns_of_a_newcomer_on_coming_back_to_the_tab(table, sit):
    post = table.player.post(table.scene, "Wren waves.")
    wren = sit(table.player, f"/p/{post['id']}/edit")
    table.join("Nia")
    wren.box.fill("Wren waves to @N")
    wren.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(wren.page.get_by_role("option", name="Nia")).to_be_visible()
