from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from pbp.actions import accounts, endings
from pbp.database import on_sqlite
from pbp.doors import files
from pbp.doors.context import costly, link, visitor
from pbp.doors.guards import throttled_address
from pbp.errors import Missing
from pbp.models import now
from pbp.reading import accounts as people
from pbp.transfer import backup
from pbp.web.gate import public
from pbp.web.pages import or_show, page, ticked, typed

routes = Blueprint("admin", __name__)


def _ensure_admin() -> None:
    if not visitor().is_admin:
        raise Missing


@routes.get("/admin")
def show(reset: tuple[str, str] | None = None) -> ResponseReturnValue:
    _ensure_admin()
    lists = {"users": people.users(), "campaigns": people.campaigns()}
    return page("accounts/admin.html", is_open=people.sign_up_is_open(), reset=reset, on_sqlite=on_sqlite(), **lists)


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


@routes.post("/admin/suspend")
@or_show(show)
def suspend() -> ResponseReturnValue:
    _ensure_admin()
    user = people.named(typed("username"))
    endings.suspend(visitor(), user, ticked("suspended"))
    flash(f"{user.name} is suspended, and signed out." if ticked("suspended") else f"{user.name} can sign in again.")
    return redirect(url_for(".show"), 303)


@routes.post("/admin/backup")
@costly
@or_show(show)
def download_backup() -> ResponseReturnValue:
    _ensure_admin()
    accounts.confirm_password(visitor(), typed("password"), throttled_address())
    return files.attachment(backup.unnamed(), f"pbp-{now():%Y-%m-%d}.sqlite3", "application/vnd.sqlite3")


@routes.get("/healthz")
@public
def health() -> ResponseReturnValue:
    people.sign_up_is_open()
    return "ok\n", {"Content-Type": "text/plain"}
