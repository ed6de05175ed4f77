"""Signing in, up and out, and managing one's own account."""

import json

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import logout_user

from pbp.accounts import commands
from pbp.accounts.commands import (
    check_password,
    create_account,
    issue_credential,
    rename_account,
    sign_out,
    sign_out_everywhere,
)
from pbp.accounts.queries import (
    count_api_tokens,
    ensure_setup_code,
    list_users,
    reset_holder,
    setup_code,
    sign_up_is_open,
    user_named,
)
from pbp.deletion import accounts
from pbp.errors import Missing
from pbp.http.context import costly, settings, visitor
from pbp.http.guards import throttled_address
from pbp.web.gate import local_path, public, sign_in
from pbp.web.pages import form_value, or_show, page

routes = Blueprint("accounts", __name__)


@routes.get("/login")
@public
def login() -> ResponseReturnValue:
    """Shows the sign-in form or, on a demo server, the sample accounts."""
    return page(
        "accounts/login.html",
        next=local_path(request.values.get("next")),
        resume=_interrupted_form(),
        is_open=sign_up_is_open(),
        needs_admin=bool(setup_code()),
        demo_users=list_users() if settings().demo else [],
    )


@routes.post("/login")
@public
@or_show(login)
def log_in() -> ResponseReturnValue:
    """Signs in, then goes to the page that was wanted or offers to resend an interrupted form."""
    user = check_password(form_value("username"), form_value("password"), throttled_address())
    sign_in(user.id)
    destination = local_path(request.values.get("next"))
    if fields := _interrupted_form():
        return page("accounts/resend.html", action=destination, fields=fields, signed_out=False)
    return redirect(destination, 303)


def _interrupted_form() -> list[tuple[str, str]]:
    """The fields of the form that was being sent when the sign-in lapsed."""
    try:
        return [(str(name), str(value)) for name, value in json.loads(request.form.get("resume", "[]"))]
    except (ValueError, TypeError):
        return []


@routes.post("/demo")
@public
def try_demo() -> ResponseReturnValue:
    """Signs in to a sample account without a password. Only a demo server has this."""
    if not settings().demo:
        raise Missing
    sign_in(user_named(form_value("username")).id)
    return redirect(url_for("campaigns.resume"), 303)


@routes.post("/logout")
def log_out() -> ResponseReturnValue:
    """Ends this browser's sign-in."""
    sign_out(visitor())
    logout_user()
    return redirect(url_for(".login"), 303)


@routes.get("/signup")
@public
def signup() -> ResponseReturnValue:
    """Shows the form for a new account, if sign-up is open."""
    return page("accounts/signup.html", is_open=sign_up_is_open())


@routes.post("/signup")
@public
@costly
@or_show(signup)
def sign_up() -> ResponseReturnValue:
    """Makes an account and signs in to it."""
    user = commands.sign_up(form_value("username"), form_value("password"))
    sign_in(user.id)
    return redirect(url_for("campaigns.home"), 303)


@routes.get("/setup/<id:code>")
@public
def setup(code: str) -> ResponseReturnValue:
    """Shows the form for the server's first account."""
    ensure_setup_code(code)
    return page("accounts/setup.html")


@routes.post("/setup/<id:code>")
@public
@costly
@or_show(setup)
def set_up(code: str) -> ResponseReturnValue:
    """Makes the first account, as the admin, and uses up the set-up code."""
    ensure_setup_code(code)
    user = create_account(form_value("username"), form_value("password"), is_admin=True, setup_code=code)
    sign_in(user.id)
    return redirect(url_for("campaigns.home"), 303)


@routes.get("/reset/<id:token>")
@public
def reset(token: str) -> ResponseReturnValue:
    """Shows the form that a password reset link leads to."""
    return page("accounts/reset.html", name=reset_holder(token).name)


@routes.post("/reset/<id:token>")
@public
@costly
@or_show(reset)
def reset_password(token: str) -> ResponseReturnValue:
    """Sets a new password from a reset link, and signs in."""
    user = commands.reset_password(token, form_value("password"))
    sign_in(user.id)
    flash("Your password is changed, and every other browser is signed out.")
    return redirect(url_for("campaigns.home"), 303)


@routes.get("/account")
def account(token: str | None = None) -> ResponseReturnValue:
    """Shows the account page, with the API token that has just been made, if any."""
    return page("accounts/account.html", token=token, token_count=count_api_tokens(visitor().id))


@routes.post("/account/name")
@costly
@or_show(account)
def rename() -> ResponseReturnValue:
    """Changes the account's name."""
    user = rename_account(visitor(), form_value("name"))
    flash(f"You are {user.name} now. Sign in with that name from here on.")
    return redirect(url_for(".account"), 303)


@routes.post("/account/password")
@costly
@or_show(account)
def change_password() -> ResponseReturnValue:
    """Changes the password, which signs out every other browser."""
    commands.change_password(visitor(), form_value("current"), form_value("password"), throttled_address())
    flash("Your password is changed, and every other browser is signed out.")
    return redirect(url_for(".account"), 303)


@routes.post("/account/token")
def make_token() -> ResponseReturnValue:
    """Makes an API token and shows it, this once."""
    return account(issue_credential(visitor().id, "api"))


@routes.post("/account/everywhere")
def log_out_everywhere() -> ResponseReturnValue:
    """Ends all of the account's sign-ins and API tokens."""
    sign_out_everywhere(visitor())
    logout_user()
    flash("You are signed out everywhere.")
    return redirect(url_for(".login"), 303)


@routes.get("/account/delete")
def confirm_deletion() -> ResponseReturnValue:
    """Shows what deleting the account would do to each of its campaigns."""
    return page("accounts/delete.html", deletion=accounts.preview_deletion(visitor()))


@routes.post("/account/delete")
@costly
@or_show(confirm_deletion)
def delete() -> ResponseReturnValue:
    """Deletes the account, after checking its password."""
    accounts.delete_account(visitor(), form_value("password"), throttled_address())
    logout_user()
    flash("Your account has been deleted.")
    return redirect(url_for(".login"), 303)
