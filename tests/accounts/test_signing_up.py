import pytest

from pbp.accounts.commands import create_account
from pbp.app import setup_notice
from pbp.errors import Missing
from tests.support.cast import PASSWORD, Browser, Person, words


def setup_path(app):
    return setup_notice(app, "").split()[-1]


def test_the_set_up_link_makes_one_admin_and_then_dies(make_app):
    app = make_app()
    path, first, second = setup_path(app), Browser(app), Browser(app)
    assert second.send("/setup/" + "x" * 32, username="Stranger", password=PASSWORD).status_code == 404
    assert first.send(path, username="Keeper", password=PASSWORD).status_code == 303
    assert "Keeper Admin" in words(first.page("/admin"))
    assert second.send(path, username="Stranger", password=PASSWORD).status_code == 404
    assert setup_notice(app, "") is None
    # As for a second visitor whose link was still good when their request began.
    with app.app_context(), pytest.raises(Missing):
        create_account("Stranger", PASSWORD, is_admin=True, setup_code=path.rpartition("/")[2])


def test_two_servers_share_no_secret(make_app):
    one, other = make_app(), make_app()
    assert one.secret_key != other.secret_key
    assert setup_path(one) != setup_path(other)


def test_signing_up_takes_an_invitation_until_an_admin_opens_it(app):
    admin, visitor = Person(app, "Admin", is_admin=True), Browser(app)
    assert visitor.send("/signup", username="New", password=PASSWORD).status_code == 403
    admin.send("/admin/sign-up", open="1")
    assert visitor.send("/signup", username="New", password=PASSWORD).status_code == 303
    assert visitor.signed_in
    admin.send("/admin/sign-up")
    assert Browser(app).send("/signup", username="Late", password=PASSWORD).status_code == 403


def test_an_invitation_makes_an_account_and_a_member_in_one_step(table):
    code = table.gm.api("POST", f"{table.path}/invites", role="spectator")["code"]
    friend = Browser(table.app)
    assert "Keeper invites you as a spectator" in words(friend.page(f"/join/{code}"))
    assert friend.send(f"/join/{code}", username="Zoë 狐", password=PASSWORD).location == f"/c/{table.id}"
    assert "Zoë 狐 Spectator" in words(friend.page(f"/c/{table.id}/members"))


@pytest.mark.parametrize(
    ("name", "password", "complaint"),
    [
        ("  ", PASSWORD, "Choose a name"),
        (" PLAYER ", PASSWORD, "is taken"),
        ("Ｐｌａｙｅｒ", PASSWORD, "is taken"),
        ("Play\u200ber", PASSWORD, "is taken"),
        ("GM", PASSWORD, "is taken"),
        ("a]b", PASSWORD, "cannot hold brackets"),
        ("x" * 41, PASSWORD, "the limit is 40"),
        ("Fine", "short", "8 to 500"),
    ],
)
def test_a_bad_name_or_password_is_explained_beside_its_field(table, name, password, complaint):
    code = table.gm.api("POST", f"{table.path}/invites")["code"]
    response = Browser(table.app).send(f"/join/{code}", username=name, password=password)
    assert response.status_code == 422
    assert complaint in response.text.split('class="error"')[1].split("</label>")[0]
    assert f'value="{name}"' in response.text
    assert password not in response.text
