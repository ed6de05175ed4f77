from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import desk, rulings
from pbp.actions.deeds import DEEDS
from pbp.actions.posts import Nonce
from pbp.doors.context import visitor
from pbp.errors import Conflict, Refusal
from pbp.reading import desk as inbox
from pbp.web.pages import or_show, page, typed

routes = Blueprint("desk", __name__)


@routes.get("/desk")
def show() -> ResponseReturnValue:
    return page("desk.html", desk=inbox.desk(visitor().id))


@routes.post("/desk")
@or_show(show)
def clear() -> ResponseReturnValue:
    """Deals with one item or with many. One that another GM reached first does not stop the rest."""
    chosen = request.form.getlist("item")[: inbox.PAGE]
    if not chosen:
        raise Refusal("Tick the items to deal with first.")
    conflicts = []
    for each in chosen:
        item_id, _, version = each.partition(" ")
        try:
            _deal_with(item_id, version, typed("deed"), typed("reason"))
        except Conflict as conflict:
            conflicts.append(conflict.message)
    done = len(chosen) - len(conflicts)
    if conflicts:
        raise Conflict(" ".join([*([f"{done} dealt with, and {len(conflicts)} not."] if done else []), *conflicts]))
    flash("Done." if done == 1 else f"{done} dealt with.")
    return redirect(url_for(".show"), 303)


def _deal_with(item_id: str, version: str, deed: str, reason: str) -> None:
    reader, item = access.desk_item(visitor().id, item_id)
    desk.ensure_open(item)
    post = access.post_in(reader, item.post_id)
    if deed == "accept" and item.kind != "approval":
        desk.dismiss(reader, item, reason, version)
    elif deed in ("accept", "return"):
        DEEDS["approve" if deed == "accept" else deed](reader, post, reason=reason, seen=version)
    elif deed == "hide":
        DEEDS[deed](reader, post, reason=reason)
    elif deed == "void" and item.roll:
        rulings.void(reader, access.roll(reader, item.roll), reason)
    elif deed == "narrate":
        subject = access.roll(reader, item.roll) if item.roll else post
        rulings.narrate(reader, subject, reason, Nonce.of(None, typed("server_nonce")))
    else:
        raise Refusal("That cannot be done to this item.")
