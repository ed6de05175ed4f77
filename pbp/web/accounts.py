import json

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import logout_user

from pbp.actions import accounts, endings
from pbp.doors.context import costly, settings, visitor
from pbp.doors.guards import throttled_address
from pbp.errors import Missing
from pbp.reading import accounts as people
from pbp.reading import farewells
from pbp.web.gate import local, public, sign_in
from pbp.web.pages import or_show, page, typed

routes = Blueprint("accounts", __name__)


@routes.get("/login")
@public
def login() -> ResponseReturnValue:
    return page(
        "accounts/login.html",
        next=local(request.values.get("next")),
        resume=_kept(),
        is_open=people.sign_up_is_open(),
        unclaimed=bool(people.setup_code()),
        cast=people.users() if settings().demo else [],
    )


@routes.post("/login")
@public
@or_show(login)
def log_in() -> ResponseReturnValue:
    sign_in(accounts.check_password(typed("username"), typed("password"), throttled_address()).id)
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
    sign_in(people.named(typed("username")).id)
    return redirect(url_for("campaigns.resume"), 303)


@routes.post("/logout")
def log_out() -> ResponseReturnValue:
    accounts.sign_out(visitor())
    logout_user()
    return redirect(url_for(".login"), 303)


@routes.get("/signup")
@public
def signup() -> ResponseReturnValue:
    return page("accounts/signup.html", is_open=people.sign_up_is_open())


@routes.post("/signup")
@public
@costly
@or_show(signup)
def sign_up() -> ResponseReturnValue:
    sign_in(accounts.sign_up(typed("username"), typed("password")).id)
    return redirect("/", 303)


@routes.get("/setup/<id:code>")
@public
def setup(code: str) -> ResponseReturnValue:
    people.ensure_setup_code(code)
    return page("accounts/setup.html")


@routes.post("/setup/<id:code>")
@public
@costly
@or_show(setup)
def set_up(code: str) -> ResponseReturnValue:
    people.ensure_setup_code(code)
    sign_in(accounts.create(typed("username"), typed("password"), is_admin=True, setup_code=code).id)
    return redirect("/", 303)


@routes.get("/reset/<id:token>")
@public
def reset(token: str) -> ResponseReturnValue:
    return page("accounts/reset.html", name=accounts.reset_holder(token).name)


@routes.post("/reset/<id:token>")
@public
@costly
@or_show(reset)
def reset_password(token: str) -> ResponseReturnValue:
    sign_in(accounts.reset_password(token, typed("password")).id)
    flash("Your password is changed, and every other browser is signed out.")
    return redirect("/", 303)


@routes.get("/account")
def account(token: str | None = None) -> ResponseReturnValue:
    return page("accounts/account.html", token=token, tokens=people.api_tokens(visitor().id))


@routes.post("/account/name")
@costly
@or_show(account)
def rename() -> ResponseReturnValue:
    user = accounts.rename(visitor(), typed("name"))
    flash(f"You are {user.name} now. Sign in with that name from here on.")
    return redirect(url_for(".account"), 303)


@routes.post("/account/password")
@costly
@or_show(account)
def change_password() -> ResponseReturnValue:
    accounts.change_password(visitor(), typed("current"), typed("password"), throttled_address())
    flash("Your password is changed, and every other browser is signed out.")
    return redirect(url_for(".account"), 303)


@routes.post("/account/token")
def make_token() -> ResponseReturnValue:
    return account(accounts.issue(visitor().id, "api"))


@routes.post("/account/everywhere")
def log_out_everywhere() -> ResponseReturnValue:
    accounts.sign_out_everywhere(visitor())
    logout_user()
    flash("You are signed out everywhere.")
    return redirect(url_for(".login"), 303)


@routes.get("/account/delete")
def farewell() -> ResponseReturnValue:
    return page("accounts/delete.html", farewell=farewells.of(visitor()))


@routes.post("/account/delete")
@costly
@or_show(farewell)
def delete() -> ResponseReturnValue:
    endings.delete_account(visitor(), typed("password"), throttled_address())
    logout_user()
    flash("Your account has been deleted.")
    return redirect(url_for(".login"), 303)
