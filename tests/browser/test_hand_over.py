from playwright.sync_api import expect

from tests.support.browser import PHONE, sqlite_only

pytestmark = sqlite_only


def test_a_character_is_not_handed_over_until_somebody_is_chosen(sit, table):
    wren = f"/characters/{table.player.character}"
    gm = sit(table.gm, wren, **PHONE)
    gm.page.get_by_text("Hand over to somebody else").click()
    gm.button("Hand over").click()
    new_player = gm.page.get_by_label("New player")
    expect(new_player).to_be_focused()
    assert table.gm.api("GET", wren)["member"] == table.player.member

    new_player.select_option(index=new_player.locator("option").count() - 1)
    gm.button("Hand over").click()
    expect(gm.page.get_by_text("Wren has changed hands.")).to_be_visible()
    assert table.gm.api("GET", wren)["member"] is None
