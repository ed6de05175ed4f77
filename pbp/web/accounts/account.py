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
    reset_holder,
    sign_out,
    sign_out_everywhere,
)
from pbp.accounts.queries import (
    count_api_tokens,
    ensure_setup_code,
    list_users,
    setup_code,
    sign_up_is_open,
    user_named,
)
from pbp.deletion import accounts
from pbp.errors import Missing
from pbp.http.context import costly, settings, visitor
from pbp.http.guards import throttled_address
from pbp.web.gate import local, public, sign_in
from pbp.web.pages import form_value, or_show, page

routes = Blueprint("accounts", __name__)


@routes.get("/login")
@public
def login() -> ResponseReturnValue:
    return page(
        "accounts/login.html",
        next=local(request.values.get("next")),
        resume=_kept(),
        is_open=sign_up_is_open(),
        unclaimed=bool(setup_code()),
        cast=list_users() if settings().demo else [],
    )


@routes.post("/login")
@public
@or_show(login)
def log_in() -> ResponseReturnValue:
    sign_in(check_password(form_value("username"), form_value("password"), throttled_address()).id)
    destination = local(request.values.get("next"))
    if kept := _kept():
        return page("accounts/resend.html", action=destination, kept=kept, signed_out=False)
    return redirect(destination, 303)


def _kept() -> list[tuple[str, str]]:
    """The form that was being sent when the sign-in lapsed."""
    try:
        return [(str(name), str(value)) for name, value in json.loads(request.form.get("resume", "[]"))]
    except (ValueError, TypeError):
        return []


@routes.post("/demo")
@public
def try_demo() -> ResponseReturnValue:
    if not settings().demo:
        raise Missing
    sign_in(user_named(form_value("username")).id)
    return redirect(url_for("campaigns.resume"), 303)


@routes.post("/logout")
def log_out() -> ResponseReturnValue:
    sign_out(visitor())
    logout_user()
    return redirect(url_for(".login"), 303)


@routes.get("/signup")
@public
def signup() -> ResponseReturnValue:
    return page("accounts/signup.html", is_open=sign_up_is_open())


@routes.post("/signup")
@public
@costly
@or_show(signup)
def sign_up() -> ResponseReturnValue:
    sign_in(commands.sign_up(form_value("username"), form_value("password")).id)
    return redirect("/", 303)


@routes.get("/setup/<id:code>")
@public
def setup(code: str) -> ResponseReturnValue:
    ensure_setup_code(code)
    return page("accounts/setup.html")


@routes.post("/setup/<id:code>")
@public
@costly
@or_show(setup)
def set_up(code: str) -> ResponseReturnValue:
    ensure_setup_code(code)
    sign_in(create_account(form_value("username"), form_value("password"), is_admin=True, setup_code=code).id)
    return redirect("/", 303)


@routes.get("/reset/<id:token>")
@public
def reset(token: str) -> ResponseReturnValue:
    return page("accounts/reset.html", name=reset_holder(token).name)


@routes.post("/reset/<id:token>")
@public
@costly
@or_show(reset)
def reset_password(token: str) -> ResponseReturnValue:
    sign_in(commands.reset_password(token, form_value("password")).id)
    flash("Your password is changed, and every other browser is signed out.")
    return redirect("/", 303)


@routes.get("/account")
def account(token: str | None = None) -> ResponseReturnValue:
    return page("accounts/account.html", token=token, tokens=count_api_tokens(visitor().id))


@routes.post("/account/name")
@costly
@or_show(account)
def rename() -> ResponseReturnValue:
    user = rename_account(visitor(), form_value("name"))
    flash(f"You are {user.name} now. Sign in with that name from here on.")
    return redirect(url_for(".account"), 303)


@routes.post("/account/password")
@costly
@or_show(account)
def change_password() -> ResponseReturnValue:
    commands.change_password(visitor(), form_value("current"), form_value("password"), throttled_address())
    flash("Your password is changed, and every other browser is signed out.")
    return redirect(url_for(".account"), 303)


@routes.post("/account/token")
def make_token() -> ResponseReturnValue:
    return account(issue_credential(visitor().id, "api"))


@routes.post("/account/everywhere")
def log_out_everywhere() -> ResponseReturnValue:
    sign_out_everywhere(visitor())
    logout_user()
    flash("You are signed out everywhere.")
    return redirect(url_for(".login"), 303)


@routes.get("/account/delete")
def farewell() -> ResponseReturnValue:
    return page("accounts/delete.html", farewell=accounts.preview_deletion(visitor()))


@routes.post("/account/delete")
@costly
@or_show(farewell)
def delete() -> ResponseReturnValue:
    accounts.delete_account(visitor(), form_value("password"), throttled_address())
    logout_user()
    flash("Your account has been deleted.")
    return redirect(url_for(".login"), 303)
