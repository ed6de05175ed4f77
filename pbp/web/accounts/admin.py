from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from pbp.accounts import commands
from pbp.accounts.commands import confirm_password, issue_credential
from pbp.accounts.queries import list_all_campaigns, list_users, sign_up_is_open, user_named
from pbp.db.engine import on_sqlite
from pbp.deletion import accounts
from pbp.errors import Missing
from pbp.http import files
from pbp.http.context import costly, link, visitor
from pbp.http.guards import throttled_address
from pbp.models import now
from pbp.transfer import backup
from pbp.web.gate import public
from pbp.web.pages import form_flag, form_value, or_show, page

routes = Blueprint("admin", __name__)


def _ensure_admin() -> None:
    if not visitor().is_admin:
        raise Missing


@routes.get("/admin")
def show(reset: tuple[str, str] | None = None) -> ResponseReturnValue:
    _ensure_admin()
    lists = {"users": list_users(), "campaigns": list_all_campaigns()}
    return page("accounts/admin.html", is_open=sign_up_is_open(), reset=reset, on_sqlite=on_sqlite(), **lists)


@routes.post("/admin/sign-up")
def set_sign_up() -> ResponseReturnValue:
    _ensure_admin()
    commands.set_sign_up(form_flag("open"))
    flash("Anybody can sign up now." if form_flag("open") else "Signing up takes an invitation now.")
    return redirect(url_for(".show"), 303)


@routes.post("/admin/reset")
def make_reset_link() -> ResponseReturnValue:
    _ensure_admin()
    user = user_named(form_value("username"))
    return show((user.name, link(url_for("accounts.reset", token=issue_credential(user.id, "reset")))))


@routes.post("/admin/suspend")
@or_show(show)
def suspend() -> ResponseReturnValue:
    _ensure_admin()
    user = user_named(form_value("username"))
    accounts.suspend_account(visitor(), user, form_flag("suspended"))
    flash(f"{user.name} is suspended, and signed out." if form_flag("suspended") else f"{user.name} can sign in again.")
    return redirect(url_for(".show"), 303)


@routes.post("/admin/backup")
@costly
@or_show(show)
def download_backup() -> ResponseReturnValue:
    _ensure_admin()
    confirm_password(visitor(), form_value("password"), throttled_address())
    return files.attachment(backup.unnamed(), f"pbp-{now():%Y-%m-%d}.sqlite3", "application/vnd.sqlite3")


@routes.get("/healthz")
@public
def health() -> ResponseReturnValue:
    sign_up_is_open()
    return "ok\n", {"Content-Type": "text/plain"}
