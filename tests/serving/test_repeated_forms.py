"""A form that reaches the server twice, as it does from a browser with no scripts or after a lost answer."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from sqlalchemy import select, update

from pbp.accounts.queries import setup_code
from pbp.db.session import fetch, transaction
from pbp.http import receipts
from pbp.models import Receipt, db, now
from pbp.web import repeats
from tests.support.cast import PASSWORD, Browser, Person, field, words


def key(person, page="/account"):
    return field(person.page(page), "form_key")


def lose_answer(person, path, **fields):
    """Sends a form whose answer never arrives, so that the browser keeps its old cookie."""
    person.csrf = field(person.page("/login"), "csrf_token")
    cookie = person.client.get_cookie("pbp").value
    response = person.send(path, **fields)
    person.client.set_cookie("pbp", cookie)
    return response


def campaigns(person):
    return sorted(each["name"] for each in person.api("GET", "/campaigns")["campaigns"])


def stored(app):
    with app.app_context():
        return fetch(select(Receipt.digest, Receipt.answer))


def age_receipts(app, age):
    with app.app_context(), transaction():
        db.session.execute(update(Receipt).values(created_at=now() - age))


def copyable(response):
    return re.search(r'<input readonly value="([^"]*)"', response.text)[1]


def test_a_repeat_gets_the_first_answer_and_other_fields_or_another_page_act_anew(table):
    person = table.outsider
    form_key = key(table.outsider)
    first, repeat = (person.send("/campaigns", name="Dusk", form_key=form_key) for _ in range(2))
    assert (repeat.status_code, repeat.location) == (303, first.location)
    assert campaigns(person) == ["Dusk"]
    person.send("/campaigns", name="Dawn", form_key=form_key)
    person.send("/campaigns", name="Dusk", form_key=key(person))
    assert campaigns(person) == ["Dawn", "Dusk", "Dusk"]


def test_repeats_that_meet_in_several_workers_wait_for_the_first(table, server):
    page = table.gm.page(f"/c/{table.id}/scenes")
    fields = {name: field(page, name) for name in ("csrf_token", "form_key")}
    cookies = {"pbp": table.gm.client.get_cookie("pbp").value}

    def send(_):
        answer = requests.post(f"{server.url}/campaigns", fields | {"name": "Dusk"}, cookies=cookies, timeout=60)
        return answer.status_code, answer.url

    with ThreadPoolExecutor(6) as pool:
        answers = set(pool.map(send, range(6)))
    assert [status for status, _ in answers] == [200]
    assert campaigns(table.gm) == ["Dusk", "The Lantern Road"]


@pytest.mark.parametrize("first_arrives", [True, False])
def test_a_repeat_of_a_deletion_says_so_once(table, first_arrives):
    note = table.gm.api("POST", f"{table.path}/notes", title="Loot", text="A lamp")["id"]
    path = f"/notes/{note}/delete"
    form_key = key(table.gm)
    if first_arrives:
        table.gm.send(path, form_key=form_key)
    else:
        lose_answer(table.gm, path, form_key=form_key)
    repeat = table.gm.send(path, form_key=form_key)
    assert table.gm.page(repeat.location).count("The note is deleted.") == 1


def test_a_repeat_of_joining_signs_the_newcomer_in(table):
    path = "/join/" + table.gm.api("POST", f"{table.path}/invites", role="player")["code"]
    newcomer = Browser(table.app)
    fields = {"username": "Nia", "password": PASSWORD, "form_key": key(newcomer, path)}
    lose_answer(newcomer, path, **fields)
    assert not newcomer.signed_in
    assert newcomer.send(path, **fields).location == f"/c/{table.id}"
    assert "Signed in as Nia" in words(newcomer.page("/account"))


def test_a_repeat_of_setting_up_signs_the_admin_in(make_app):
    app = make_app()
    with app.app_context():
        path = f"/setup/{setup_code()}"
    host = Browser(app)
    fields = {"username": "Host", "password": PASSWORD, "form_key": key(host, path)}
    lose_answer(host, path, **fields)
    assert [host.send(path, **fields).location for _ in range(2)] == ["/", "/"]
    assert host.get("/admin").status_code == 200


def test_a_repeat_of_signing_out_does_not_ask_for_a_sign_in(table):
    form_key = key(table.player)
    lose_answer(table.player, "/logout", form_key=form_key)
    assert [table.player.send("/logout", form_key=form_key).location for _ in range(2)] == ["/login", "/login"]


def test_reloading_the_page_with_a_reset_link_keeps_the_link(table):
    admin = Person(table.app, "Admin", is_admin=True)
    form_key = key(admin, "/admin")
    first, reloaded = (admin.send("/admin/reset", username="Player", form_key=form_key) for _ in range(2))
    assert copyable(reloaded) == copyable(first)
    assert Browser(table.app).get(copyable(first)).status_code == 200
    assert field(reloaded.text, "form_key") != field(first.text, "form_key")


def test_an_answer_is_for_its_own_browser_and_ends_with_its_sign_in(table):
    form_key = key(table.player)
    token = copyable(table.player.send("/account/token", form_key=form_key))
    assert copyable(table.player.send("/account/token", form_key=form_key)) == token
    assert copyable(table.second.send("/account/token", form_key=form_key)) != token
    other_device = Browser(table.app)
    other_device.sign_in("Player")
    other_device.send("/account/everywhere")
    late = table.player.send("/account/token", form_key=form_key)
    assert (late.status_code, token in late.text) == (401, False)


def test_a_sign_in_form_works_again_after_signing_out(table):
    browser = Browser(table.app)
    form_key = key(browser, "/login")
    for _ in range(2):
        browser.send("/login", username="Player", password=PASSWORD, form_key=form_key)
        assert browser.signed_in
        browser.send("/logout")


def test_a_refused_form_can_be_sent_again(table):
    form_key = key(table.gm)
    table.gm.send(f"/c/{table.id}/archive", archived="1")
    assert table.gm.send(f"/c/{table.id}/scenes", title="Dawn", form_key=form_key).status_code == 409
    table.gm.send(f"/c/{table.id}/archive")
    assert table.gm.send(f"/c/{table.id}/scenes", title="Dawn", form_key=form_key).status_code == 303


def test_a_form_whose_answer_was_never_kept_is_not_done_twice_and_loses_no_words(table, monkeypatch):
    path = f"/c/{table.id}/notes"
    fields = {"title": "Loot", "text": "A brass lamp", "form_key": key(table.gm)}
    with monkeypatch.context() as crash:
        crash.setattr(receipts, "store_answer", lambda *_: None)
        assert table.gm.send(path, **fields).status_code == 303
    age_receipts(table.app, repeats.MAX_WAIT)
    repeat = table.gm.send(path, **fields)
    assert repeat.status_code == 409
    assert "It may have been done" in repeat.text
    assert "A brass lamp" in repeat.text
    assert len(table.gm.api("GET", f"{table.path}/notes")["notes"]) == 1
    assert table.gm.send(path, **fields | {"form_key": key(table.gm)}).status_code == 303


def test_receipts_hold_nothing_readable_and_old_ones_go(table):
    form_key = key(table.player)
    token = copyable(table.player.send("/account/token", form_key=form_key))
    [old] = stored(table.app)
    assert old.answer.startswith(b"gAAAA")
    assert not any(secret in str(old) for secret in (token, form_key, "Player"))
    age_receipts(table.app, receipts.MAX_AGE)
    table.player.send("/notifications", form_key=form_key)
    [new] = stored(table.app)
    assert new.digest != old.digest


def test_the_safety_tools_and_posting_leave_no_receipt(table):
    person = table.player
    form_key = key(table.player)
    post = table.gm.post(table.scene, "Night falls.")["id"]
    answers = [
        person.send(f"/s/{table.scene}/posts", text="She waits.", form_key=form_key),
        person.send(f"/p/{post}/read", onward="1", form_key=form_key),
        person.send(f"/c/{table.id}/boundaries", kind="line", text="Spiders", form_key=form_key),
        person.send(f"/s/{table.scene}/pause", form_key=form_key),
    ]
    assert [answer.status_code for answer in answers] == [303] * 4
    assert stored(table.app) == []
    assert table.app.view_functions.keys() >= repeats.NO_RECEIPT
