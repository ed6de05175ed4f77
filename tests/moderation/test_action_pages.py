"""The page that confirms a GM's action says truly what it will do."""

from tests.support.cast import words


def reveal_page(table, post):
    return table.gm.page(f"/p/{post['id']}/reveal")


def test_revealing_a_whisper_does_not_promise_the_passages_in_it(table):
    plain = words(reveal_page(table, table.gm.post(table.scene, "/w Wren Hush.")))
    assert "The whole post Now" in plain
    nested = words(reveal_page(table, table.gm.post(table.scene, "/w Wren Hush. [private]Mine.[/private]")))
    assert "The post, but not the private passages in it Now" in nested
    assert "The whole post" not in nested
