"""The checks before every page: sign-in, unless the view is public, and each form's CSRF token."""

import re

from flask import Flask, current_app, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, current_user, login_user
from flask_wtf.csrf import CSRFError, CSRFProtect, generate_csrf

from pbp.accounts.commands import LIFETIMES, issue_credential
from pbp.accounts.queries import credential_holder
from pbp.errors import Forbidden
from pbp.http.context import View, is_api, wants_json
from pbp.http.problems import HttpProblem, as_json
from pbp.web import repeats
from pbp.web.pages import page

csrf = CSRFProtect()


def public(view: View) -> View:
    """Marks a view as needing no sign-in."""
    view.is_public = True  # type: ignore[attr-defined]
    return view


def install(app: Flask) -> None:
    """Sets up Flask-Login and CSRF protection, and checks both before each request."""
    app.config.update(
        PERMANENT_SESSION_LIFETIME=LIFETIMES["browser"],
        # A token lasts as long as its cookie, since a post can take an evening to write.
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_CHECK_DEFAULT=False,
        # The Referer check fails behind proxies that rewrite Host, and for people who switch the header off.
        WTF_CSRF_SSL_STRICT=False,
    )
    csrf.init_app(app)
    logins = LoginManager(app, add_context_processor=False)
    # Phones change address all day.
    logins.session_protection = None
    logins.user_loader(lambda token: credential_holder("browser", token))
    app.before_request(_check_request)


def sign_in(user_id: str) -> None:
    """Starts a sign-in for this browser."""
    g.visitor = credential_holder("browser", issue_credential(user_id, "browser"))
    login_user(g.visitor)
    session.permanent = True


def local_path(path: str | None) -> str:
    """The path if it is on this server, or else the home page's.

    It is for `next`, which must not lead to another site.
    """
    return path if path and re.fullmatch(r"/(?![/\\])[!-~]*", path) else url_for("campaigns.home")


def _check_request() -> ResponseReturnValue | None:
    """Sets `g.visitor`, and answers instead of the view if the sign-in or the CSRF token is missing."""
    if is_api() or request.endpoint in (None, "static", "admin.health", "notices.unsubscribe"):
        return None
    g.visitor = current_user._get_current_object() if current_user.is_authenticated else None
    view = current_app.view_functions[request.endpoint or ""]
    signed_out = not g.visitor and not hasattr(view, "is_public")
    if signed_out and wants_json():
        raise HttpProblem(401, "Your sign-in has ended. Your draft is safe: sign in again, then send it.")
    if request.method != "POST":
        return redirect(url_for("accounts.login", next=request.full_path.rstrip("?"))) if signed_out else None
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise Forbidden("That form was sent from another site.")
    try:
        csrf.protect()
    except CSRFError:
        return _resend(signed_out)
    if signed_out:
        # This very form may be what ended the sign-in.
        return repeats.earlier_response() or _resend(signed_out)
    return None


def _resend(signed_out: bool) -> ResponseReturnValue:
    """Offers to send the form again, so that nothing typed is lost to a lapsed sign-in or token."""
    g.problem = HttpProblem(401 if signed_out else 400, "This page was open for too long. Send it again.", "csrf")
    if wants_json():
        return as_json(g.problem) | {"csrf_token": generate_csrf()}, g.problem.status
    if "password" in request.form and "resume" not in request.form:
        return page("problem.html", back=request.path)
    dropped = ("csrf_token", repeats.FIELD, "password")
    fields = [(name, value) for name, value in request.form.items(multi=True) if name not in dropped]
    return page("accounts/resend.html", action=request.path, fields=fields, signed_out=signed_out)
