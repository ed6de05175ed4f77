from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from pbp.actions import accounts
from pbp.doors.context import link, visitor
from pbp.errors import Missing
from pbp.reading import accounts as people
from pbp.web.gate import public
from pbp.web.pages import page, ticked, typed

routes = Blueprint("admin", __name__)


def _ensure_admin() -> None:
    if not visitor().is_admin:
        raise Missing


@routes.get("/admin")
def show(reset: tuple[str, str] | None = None) -> ResponseReturnValue:
    _ensure_admin()
    return page("accounts/admin.html", users=people.users(), is_open=people.sign_up_is_open(), reset=reset)


@routes.post("/admin/sign-up")
def set_sign_up() -> ResponseReturnValue:
    _ensure_admin()
    accounts.set_sign_up(ticked("open"))
    flash("Anybody can sign up now." if ticked("open") else "Signing up takes an invitation now.")
    return redirect(url_for(".show"), 303)


@routes.post("/admin/reset")
def make_reset_link() -> ResponseReturnValue:
    _ensure_admin()
    user = people.named(typed("username"))
    return show((user.name, link(url_for("accounts.reset", token=accounts.issue(user.id, "reset")))))


@routes.get("/healthz")
@public
def health() -> ResponseReturnValue:
    people.sign_up_is_open()
    return "ok\n", {"Content-Type": "text/plain"}
