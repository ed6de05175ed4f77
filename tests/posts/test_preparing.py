"""A post is prepared and rolled before the lock is taken, and again only if what it rested on has changed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pbp.ledger.keys import rekey
from pbp.posts import commands
from tests.support.cast import nonce
from tests.support.games import answer, card, counter, fill, try_post


@pytest.fixture
def throws(monkeypatch):
    """Counts the times that dice are thrown. What is put in `meanwhile` happens just after the first."""
    throw_dice = commands.throw_dice

    class Throws:
        def __init__(self):
            self.texts = []
            self.meanwhile = []

    seen = Throws()

    def throw_and_wait(reader, prepared, nonce):
        thrown = throw_dice(reader, prepared, nonce)
        seen.texts.append(prepared.text)
        if seen.meanwhile:
            with ThreadPoolExecutor() as another_request:
                another_request.submit(seen.meanwhile.pop()).result()
        return thrown

    monkeypatch.setattr(commands, "throw_dice", throw_and_wait)
    return seen


def test_a_post_that_spends_or_answers_is_prepared_once(fairy, throws):
    call = card(fairy.player, fairy.gm.api("POST", f"/scenes/{fairy.scene}/calls", token="muscle"))
    fairy.player.post(fairy.scene, "[[muscle will 1]]")
    assert answer(fairy.player, fairy, call, "[[muscle]]").status_code == 201
    assert throws.texts == ["A roll, please.", "[[muscle will 1]]", "[[muscle]]"]


def test_somebody_elses_plain_post_does_not_make_it_start_again(fairy, throws):
    throws.meanwhile.append(lambda: fairy.second.post(fairy.scene, "Me first. [[1d6]]"))
    fairy.player.post(fairy.scene, "[[muscle will 1]]")
    assert throws.texts == ["[[muscle will 1]]", "Me first. [[1d6]]"]
    assert fairy.verified().rolls == 2


def test_mana_that_another_post_spends_meanwhile_is_not_spent_twice(fairy, throws):
    fill(fairy.player, mana={"current": 1, "max": 5})
    throws.meanwhile.append(lambda: fairy.player.post(fairy.scene, "From my phone. [[muscle will 1]]"))
    assert try_post(fairy.player, fairy, "[[muscle will 1]]").status_code == 422
    assert counter(fairy, fairy.player.character, "mana") == 0
    assert fairy.verified().rolls == 1


def test_dice_that_were_signed_with_a_key_that_is_replaced_meanwhile_are_signed_again(app, table, throws):
    def replace_key():
        with app.app_context():
            rekey(table.id)

    throws.meanwhile.append(replace_key)
    table.player.post(table.scene, "[[1d20]]")
    assert throws.texts == ["[[1d20]]", "[[1d20]]"]
    assert table.verified().rolls == 1


def test_a_sheet_that_changes_after_the_dice_are_signed_shows_nothing_of_them(fairy, throws):
    path = f"/scenes/{fairy.scene}"
    body = {"text": "[[muscle]]", "character": fairy.player.character}
    preview = fairy.player.api("POST", f"{path}/preview", **body)
    throws.meanwhile.append(lambda: fill(fairy.player, vitals={"muscle": 4}))
    refused = fairy.player.call("POST", f"{path}/posts", **body, nonce=nonce(), previewed=preview["seal"])
    assert (refused.status_code, refused.json["code"]) == (409, "changed")
    assert fairy.verified().rolls == 0
