"""“Act for them” warns when the player has acted since the GM opened the form."""

import pytest

from tests.support.cast import field, words


class Form:
    """The form as a GM has it open."""

    def __init__(self, table, name="Wren"):
        found = table.gm.api("GET", f"/scenes/{table.scene}/waiting")["waits"]
        self.gm, self.id = table.gm, next(each["id"] for each in found if each["name"] == name)
        self.html = self.gm.page(f"/waits/{self.id}")

    def send(self, text="She hides. [[1d6]]"):
        hidden = {name: field(self.html, name) for name in ("server_nonce", "character", "seen")}
        response = self.gm.send(f"/waits/{self.id}/act", text=text, **hidden)
        if response.status_code != 303:
            self.html = response.text
        return response.status_code


@pytest.fixture
def form(table):
    table.gm.api("PUT", f"/scenes/{table.scene}/waiting", members=[table.player.member])
    return Form(table)


@pytest.mark.parametrize("noticed", [False, True], ids=["at once", "after the background has run"])
@pytest.mark.parametrize("text", ["She runs.", "/ooc She runs. Writing it up now"])
def test_it_shows_the_players_post_keeps_the_words_and_can_post_anyway(table, clock, form, text, noticed):
    table.player.post(table.scene, text)
    if noticed:
        clock.passes()
    assert form.send() == 409
    assert "Wren has posted meanwhile" in words(form.html)
    assert "She runs." in words(form.html)
    assert "She hides. [[1d6]]</textarea>" in form.html
    assert "Post it anyway" in form.html
    assert (len(table.gm.posts(table.scene)), table.verified().rolls) == (1, 0)

    assert [form.send(), form.send()] == [303, 303]
    assert [(post["speaker"], post["author"]) for post in table.gm.posts(table.scene)] == [
        ("Wren", "Player"),
        ("Wren", "Keeper"),
    ]


def test_it_warns_again_of_a_post_that_came_after_the_warning(table, form):
    for text in ("She runs.", "And jumps."):
        table.player.post(table.scene, text)
        assert form.send() == 409
        assert text in words(form.html)


def test_it_warns_when_the_player_has_passed(table, form):
    table.player.api("POST", f"/waits/{form.id}/skip")
    assert form.send() == 409
    assert "no longer waits for Wren" in words(form.html)
    assert form.send() == 303


def test_it_warns_when_the_turn_has_ended_and_posting_anyway_leaves_the_next_turn_alone(table, clock):
    table.gm.api("POST", f"/scenes/{table.scene}/initiative", characters=[table.player.character])
    clock.passes()
    form = Form(table)
    table.player.api("POST", f"/scenes/{table.scene}/turns/{table.player.character}/end")
    assert [form.send(), form.send()] == [409, 303]
    assert table.gm.api("GET", f"/scenes/{table.scene}/round")["number"] == 2


def test_a_post_that_the_form_already_showed_and_other_peoples_posts_need_no_warning(table, form):
    table.player.post(table.scene, "/ooc Please play her for me")
    form = Form(table)
    assert "Please play her for me" in words(form.html)
    table.second.post(table.scene, "Tam waits.")
    assert form.send() == 303
