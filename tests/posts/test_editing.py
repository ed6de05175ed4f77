import pytest

from pbp.posts.history import compare
from tests.support.cast import field, nonce, words


@pytest.fixture
def post(table):
    return table.player.post(table.scene, "She swings wildly. [[Attack: 1d20+5]]")


def edit(table, post, text, **more):
    return table.player.api("PATCH", f"/posts/{post['id']}", text=text, **more)


def test_the_editor_shows_a_roll_as_its_number_and_moving_it_rolls_nothing(table, post):
    assert "She swings wildly. [[#2]]</textarea>" in table.player.page(f"/p/{post['id']}/edit")
    edited = edit(table, post, "[[#2]] She swings with care.")
    assert edited["rolls"] == post["rolls"]
    assert words(edited["html"]).endswith("She swings with care.")
    assert table.verified().rolls == 1


def test_a_roll_that_is_taken_out_stays_under_the_post(table, post):
    edit(table, post, "She does nothing.")
    [seen] = table.second.posts(table.scene)
    assert seen["rolls"] == post["rolls"]
    assert words(seen["html"]).endswith("removed from the text")


def test_a_roll_written_twice_stands_once(table, post):
    html = edit(table, post, "[[#2]] and again [[#2]]")["html"]
    assert (html.count('class="roll'), html.count('class="citation')) == (1, 1)


def test_a_new_token_rolls_anew_once_and_is_marked(table, post):
    once = nonce()
    edited = edit(table, post, "[[#2]] for [[2d6]]", nonce=once)
    assert [roll["added_later"] for roll in edited["rolls"]] == [False, True]
    assert "added later" in words(edited["html"])
    assert edit(table, post, "[[#2]] for [[2d6]]", nonce=once) == edited
    assert edit(table, post, "[[#2]] for [[2d6]]") == edited
    assert table.verified().rolls == 2


def test_saving_the_same_text_is_no_edit(table, post):
    assert edit(table, post, post["text"]) == post


def test_history_compares_versions_and_a_roll_links_to_the_words_it_fell_under(table, post):
    edit(table, post, "She swings carefully. [[#2]]")
    assert f'href="/p/{post["id"]}/history"' in table.second.page(f"/s/{table.scene}")
    assert "<del>wildly. </del><ins>carefully. </ins>" in table.second.page(f"/p/{post['id']}/history")
    rolled_under = f"/p/{post['id']}/history?roll=2"
    assert rolled_under in table.second.page(f"/c/{table.id}/rolls/2")
    assert "She swings wildly." in words(table.second.page(rolled_under))


def test_two_editors_do_not_overwrite_each_other_unawares(table, post):
    path = f"/p/{post['id']}/edit"
    base = field(table.player.page(path), "base")
    address = f"/posts/{post['id']}"
    version = table.player.api("GET", f"{address}/versions")["versions"][-1]["id"]
    table.gm.api("PATCH", address, text="The GM’s words. [[#2]]", version=version)
    assert table.player.call("PATCH", address, text="My words. [[#2]]", version=version).json["code"] == "stale"
    late = table.player.send(path, text="My words. [[#2]] [[1d6]]", base=base)
    assert late.status_code == 409
    assert "My words. [[#2]] [[1d6]]</textarea>" in late.text
    assert table.verified().rolls == 1
    assert table.player.send(path, text="My words. [[#2]]", base=field(late.text, "base")).status_code == 303


def test_a_withdrawn_post_leaves_a_stub_with_its_rolls(table, post):
    table.second.post(table.scene, "Careful!", reply_to=post["id"])
    table.player.send(f"/p/{post['id']}/withdraw")
    stub = table.second.api("GET", f"/posts/{post['id']}")
    assert (stub["state"], stub["text"], stub["rolls"]) == ("withdrawn", "", post["rolls"])
    for path in (f"/s/{table.scene}", f"/p/{post['id']}/history", f"/c/{table.id}/ledger"):
        assert "wildly" not in table.second.page(path)
    assert "wildly" in table.gm.page(f"/p/{post['id']}/history")
    assert table.player.call("PATCH", f"/posts/{post['id']}", text="[[1d20+5]]").status_code == 403
    assert table.verified(table.second).rolls == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [("a b c", "a c"), ("a a a", "a a"), ("", "x"), (" x\n\ny", "x\ny "), ("a b " * 9000, "b c a " * 7000)],
    ids=range(5),
)
def test_a_comparison_holds_both_texts_exactly(old, new):
    parts = compare(old, new)
    assert "".join(text for kind, text in parts if kind != "ins") == old
    assert "".join(text for kind, text in parts if kind != "del") == new
