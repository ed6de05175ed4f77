import pytest

from pbp.accounts import passwords
from tests.deletion.steps import log
from tests.support.cast import PASSWORD, Browser, Person, words

SCIENTIST = "👩\u200d🔬 Ada"
PERSIAN = "علی\u200cرضا"


def members(person, path):
    return [each["name"] for each in person.api("GET", f"{path}/members")["members"]]


def test_a_new_name_signs_in_and_follows_into_every_campaign(table):
    post = table.player.post(table.scene, "Here.")
    own = f"/campaigns/{table.player.api('POST', '/campaigns', name='Another road')['id']}"
    table.player.api("PUT", f"{own}/archived", archived=True)
    assert table.player.api("PATCH", "/account", name="  Nia ") == {"name": "Nia"}
    assert table.player.api("GET", "/account") == {"name": "Nia"}
    assert (members(table.gm, table.path)[1], members(table.player, own)) == ("Nia", ["Nia"])
    assert table.gm.api("GET", f"/posts/{post['id']}")["author"] == "Nia"
    assert log(table.second, table) == ["changed their name from Player to Nia"]
    table.gm.post(table.scene, "/w Nia Psst.")
    assert len(table.player.texts(table.scene)) == 2
    assert [Browser(table.app).sign_in(name).status_code for name in ("Player", "nia")] == [422, 303]


def test_the_account_page_renames_and_refuses_what_signing_up_would(table):
    for name, cause in (("keeper", "is taken"), ("GM", "is taken"), ("a/b", "cannot hold"), (" ", "Choose a name")):
        refused = table.player.send("/account/name", name=name)
        assert (refused.status_code, cause in words(refused.text)) == (422, True)
        assert f'value="{name}"' in refused.text
    assert table.player.send("/account/name", name="PLAYER").status_code == 303
    assert "Signed in as PLAYER" in words(table.player.page("/account"))


def test_somebody_who_left_comes_back_under_their_new_name(table):
    table.player.send(f"/c/{table.id}/leave")
    table.player.api("PATCH", "/account", name="Nia")
    code = table.gm.api("POST", f"{table.path}/invites")["code"]
    table.player.api("POST", f"/invites/{code}/accept")
    assert "Nia" in members(table.gm, table.path)


def test_a_new_name_buys_no_more_guesses(make_app, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_FOR_NAME_FROM_ADDRESS", 1)
    person = Person(make_app(), "Player")
    assert person.send("/account/password", current="wrong", password=PASSWORD).status_code == 422
    person.api("PATCH", "/account", name="Nia")
    assert person.send("/account/password", current="wrong", password=PASSWORD).status_code == 429


@pytest.mark.parametrize("name", [SCIENTIST, PERSIAN])
def test_a_name_keeps_its_joiners(table, name):
    code = table.gm.api("POST", f"{table.path}/invites")["code"]
    assert Browser(table.app).send(f"/join/{code}", username=name, password=PASSWORD).status_code == 303
    assert name in members(table.gm, table.path)
    assert Browser(table.app).sign_in(name).status_code == 303
    assert table.gm.post(table.scene, f"Dusk. [private={name}]Psst.[/private]")["state"] == "published"


def test_joiners_make_no_name_of_their_own(table):
    for name, cause in (("Kee\u200dper", "is taken"), ("\u200d\u2060", "can be seen"), ("Nia\ue000", "U+E000")):
        assert cause in table.player.call("PATCH", "/account", name=name).json["message"]


@pytest.mark.parametrize(
    ("path", "field"),
    [("/account/password", "current"), ("/account/delete", "password"), ("/admin/backup", "password")],
)
def test_a_form_that_asks_only_for_a_password_speaks_only_of_that(app, path, field):
    refused = Person(app, "Admin", is_admin=True).send(path, **{"password": PASSWORD} | {field: "wrong"})
    assert (refused.status_code, "That is not your current password." in refused.text) == (422, True)
