"""The server admin's page, and the health check."""

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from pbp.accounts import commands
from pbp.accounts.commands import confirm_password, issue_credential
from pbp.accounts.queries import list_all_campaigns, list_users, sign_up_is_open, user_named
from pbp.db.engine import on_sqlite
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
def show(reset_name: str = "", reset_link: str = "") -> ResponseReturnValue:
    """Shows the server's accounts and campaigns, with the reset link that has just been made, if any."""
    _ensure_admin()
    return page(
        "accounts/admin.html",
        users=list_users(),
        campaigns=list_all_campaigns(),
        is_open=sign_up_is_open(),
        on_sqlite=on_sqlite(),
        reset_name=reset_name,
        reset_link=reset_link,
    )


@routes.post("/admin/sign-up")
def set_sign_up() -> ResponseReturnValue:
    """Opens sign-up to anybody, or makes it need an invitation."""
    _ensure_admin()
    commands.set_sign_up(form_flag("open"))
    flash("Anybody can sign up now." if form_flag("open") else "Signing up takes an invitation now.")
    return redirect(url_for(".show"), 303)


@routes.post("/admin/reset")
def make_reset_link() -> ResponseReturnValue:
    """Makes a password reset link for an account and shows it, this once."""
    _ensure_admin()
    user = user_named(form_value("username"))
    token = issue_credential(user.id, "reset")
    return show(user.name, link(url_for("accounts.reset", token=token)))


@routes.post("/admin/suspend")
@or_show(show)
def suspend() -> ResponseReturnValue:
    """Suspends an account, or lifts its suspension."""
    _ensure_admin()
    user = user_named(form_value("username"))
    commands.suspend_account(visitor(), user, form_flag("suspended"))
    flash(f"{user.name} is suspended, and signed out." if form_flag("suspended") else f"{user.name} can sign in again.")
    return redirect(url_for(".show"), 303)


@routes.post("/admin/backup")
@costly
@or_show(show)
def download_backup() -> ResponseReturnValue:
    """Sends a copy of the SQLite database, after checking the admin's password."""
    _ensure_admin()
    confirm_password(visitor(), form_value("password"), throttled_address())
    return files.attachment(backup.open_temporary_backup(), f"pbp-{now():%Y-%m-%d}.sqlite3", "application/vnd.sqlite3")


@routes.get("/healthz")
@public
def health() -> ResponseReturnValue:
    """Answers "ok" if the database can be read."""
    # Any query would do: it fails if the database is down.
    sign_up_is_open()
    return "ok\n", {"Content-Type": "text/plain"}
