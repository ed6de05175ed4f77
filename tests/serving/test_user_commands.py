import pytest
from click.testing import CliRunner

from pbp.cli import main
from tests.support.cast import PASSWORD, Browser, Person


@pytest.fixture
def user(app, shared_url):
    """Runs `pbp user ...` on the database of `app`."""

    def run(*arguments, typed=None, **settings):
        env = {"DATABASE_URL": shared_url, "PBP_URL": None, "PORT": None} | settings
        return CliRunner().invoke(main, ["user", *arguments], input=typed, env=env)

    return run


def test_an_added_admin_signs_in_with_a_password_from_a_windows_file(app, user):
    assert (
        user("add", "Keeper", "--admin", "--password-stdin", typed=f"\ufeff{PASSWORD}\r\n").stdout == "Added Keeper.\n"
    )
    browser = Browser(app)
    browser.sign_in("Keeper")
    assert browser.get("/admin").status_code == 200


def test_an_account_is_no_admin_unless_asked_and_its_name_is_taken(app, user):
    assert user("add", "Wren", typed=f"{PASSWORD}\n{PASSWORD}\n").exit_code == 0
    again = user("add", "wren", "--password-stdin", typed="another password")
    assert (again.exit_code, again.stderr) == (1, "Error: The name “wren” is taken. Choose another.\n")
    browser = Browser(app)
    browser.sign_in("Wren")
    assert browser.signed_in
    assert browser.get("/admin").status_code == 404


def test_a_token_is_all_that_is_printed_and_opens_the_api(app, user):
    wren = Person(app, "Wren")
    wren.token = user("token", "wren").output.removesuffix("\n")
    assert wren.api("POST", "/campaigns", name="The Lantern Road")["id"]
    unknown = user("token", "Nobody")
    assert (unknown.exit_code, unknown.stdout, unknown.stderr) == (1, "", "Error: Nobody here is called “Nobody”.\n")


def test_a_reset_link_has_the_public_address_and_works_once(app, user):
    wren = Person(app, "Wren")
    link = user("reset", "Wren", PBP_URL="https://games.example.org/").output.strip()
    assert link.startswith("https://games.example.org/reset/")
    path = link.removeprefix("https://games.example.org")
    browser = Browser(app)
    browser.send(path, password="a brand new password")
    assert browser.signed_in
    assert not wren.signed_in
    assert browser.get(path).status_code == 404
