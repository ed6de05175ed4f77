"""The page that confirms a GM's action says truly what it will do."""

import re

from tests.support.cast import words
from tests.support.moderating import do, edit


def reveal_page(table, post):
    return table.gm.page(f"/p/{post['id']}/reveal")


def test_revealing_a_whisper_does_not_promise_the_passages_in_it(table):
    plain = words(reveal_page(table, table.gm.post(table.scene, "/w Wren Hush.")))
    assert "The whole post Now" in plain
    nested = words(reveal_page(table, table.gm.post(table.scene, "/w Wren Hush. [private]Mine.[/private]")))
    assert "The post, but not the private passages in it Now" in nested
    assert "The whole post" not in nested


def test_a_passage_is_offered_only_when_revealing_it_gains_a_reader(table):
    post = table.gm.post(table.scene, "/w Wren The bell is cursed. [private=Wren]Your brother rang it.[/private]")
    page = reveal_page(table, post)
    assert re.findall(r'name="passage" value="(.?)"', page) == [""]
    assert "but not the private passages" in page
    do(table, post, "reveal")
    assert re.findall(r'name="passage" value="(.?)"', reveal_page(table, post)) == ["0"]


def test_with_a_returned_edit_the_reveal_page_quotes_the_words_that_it_would_reveal(table):
    post = table.player.post(table.scene, "She smiles. [private]A knife.[/private]")
    table.gm.api("PATCH", f"/scenes/{table.scene}", approval=True)
    edit(table.player, post, "She frowns. [private]A cannon.[/private]")
    do(table, post, "return", reason="No cannons")
    page = reveal_page(table, post)
    quoted = words(re.search(r"<blockquote.*?</blockquote>", page, re.DOTALL)[0])
    assert "She smiles." in quoted
    assert "A knife." in quoted
    assert "A cannon." not in page
