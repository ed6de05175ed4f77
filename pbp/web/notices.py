"""Notifications: the list, the choices, and the links that e-mails carry."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp.actions import channels, notices
from pbp.delivery import push
from pbp.doors.context import costly, link, visitor
from pbp.doors.guards import throttled_address
from pbp.models.notices import MAIL_TIMES, TOPICS
from pbp.reading import channels as reach
from pbp.reading.notices import inbox
from pbp.web.gate import public
from pbp.web.pages import or_show, page, ticked, typed

routes = Blueprint("notices", __name__)


@routes.get("/notifications")
def index() -> ResponseReturnValue:
    return page("notices/index.html", messages=inbox(visitor().id))


@routes.post("/notifications")
def see_all() -> ResponseReturnValue:
    notices.see_all(visitor().id)
    return redirect(url_for(".index"), 303)


@routes.post("/notifications/<id:notice_id>")
def see(notice_id: str) -> ResponseReturnValue:
    return redirect(notices.see(visitor().id, notice_id).path, 303)


@routes.get("/account/notifications")
def settings() -> ResponseReturnValue:
    return page(
        "notices/settings.html",
        choices=reach.choices(visitor().id),
        mailbox=reach.mailbox(visitor().id),
        devices=reach.devices(visitor().id),
        here=reach.device_here(visitor()),
        has_mail=reach.has_mail(),
        push_key=push.public_key(),
        topics=TOPICS,
        mail_times=MAIL_TIMES,
    )


def _saved(message: str = "Saved.") -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".settings"), 303)


@routes.post("/account/notifications")
@or_show(settings)
def choose() -> ResponseReturnValue:
    form = request.form
    email = form.getlist("email") if ticked("mail_time") else None
    channels.choose(visitor().id, email, form.getlist("push"), form.get("mail_time"), form.get("digest_hour", type=int))
    return _saved()


@routes.post("/account/email")
@costly
@or_show(settings)
def set_address() -> ResponseReturnValue:
    if ticked("remove"):
        channels.remove_address(visitor().id)
        return _saved("Your address is removed.")
    channels.set_address(visitor(), typed("address"), typed("password"), throttled_address())
    return _saved("A link is on its way to that address. Open it to confirm.")


@routes.get("/account/email/<id:code>")
def confirmation(code: str) -> ResponseReturnValue:
    return page("notices/confirm.html", mailbox=reach.confirming(visitor().id, code))


@routes.post("/account/email/<id:code>")
def confirm(code: str) -> ResponseReturnValue:
    channels.confirm_address(visitor(), code)
    return _saved("Your address is confirmed.")


@routes.post("/account/devices")
@costly
def add_device() -> ResponseReturnValue:
    device = push.subscription(typed("endpoint"), typed("p256dh"), typed("auth"), typed("label"), link(""))
    return {"id": channels.add_device(visitor(), device).id}


@routes.post("/account/devices/<id:device_id>/remove")
def remove_device(device_id: str) -> ResponseReturnValue:
    channels.remove_device(visitor().id, device_id)
    return _saved("That device gets no more notifications.")


@routes.get("/unsubscribe/<id:code>")
@public
def leaving(code: str) -> ResponseReturnValue:
    """Changes nothing, because mail scanners open links."""
    reach.subscriber(code)
    return page("notices/unsubscribe.html")


@routes.post("/unsubscribe/<id:code>")
@public
def unsubscribe(code: str) -> ResponseReturnValue:
    """A mail program sends this with no cookie and no token, and follows no redirect (RFC 8058)."""
    channels.unsubscribe(code)
    return page("notices/unsubscribe.html", done=True)


@routes.get("/forgot")
@public
def forgot() -> ResponseReturnValue:
    return page("notices/forgot.html", has_mail=reach.has_mail())


@routes.post("/forgot")
@public
@costly
@or_show(forgot)
def ask_for_reset() -> ResponseReturnValue:
    channels.ask_for_reset(typed("username"))
    flash("If that account has a confirmed address, a link is on its way there.")
    return redirect(url_for("accounts.login"), 303)
