"""A GM calls for rolls, leaves clues, and settles them."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import calls
from pbp.actions.posts import Nonce
from pbp.doors.context import one_of, visitor
from pbp.reading import sheets
from pbp.rules import SYSTEMS
from pbp.web.pages import campaign_page, or_show, ticked, typed
from pbp.web.posts import back_to

routes = Blueprint("calls", __name__)


@routes.get("/s/<id:scene_id>/call")
def calling(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    parts = calls.present(reader, scene)
    known = [actor.sheet for actor in sheets.context(reader, None).others() if not actor.npc]
    offers = SYSTEMS[reader.campaign.rules].calls(reader.campaign.options, known)
    return campaign_page("play/call.html", reader, scene=scene, parts=parts, offers=offers, secrecies=calls.SECRECIES)


@routes.post("/s/<id:scene_id>/call")
@or_show(calling)
def call(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    token, target, asked = typed("token") or typed("offer"), typed("target"), request.form.getlist("characters")
    nonce = Nonce.of(None, typed("server_nonce"))
    if ticked("clue"):
        return back_to(calls.leave_clue(reader, scene, token, nonce, target, typed("clue"), typed("text")))
    if ticked("for_them"):
        return back_to(calls.roll_for(reader, scene, token, nonce, characters=asked, target=target))
    terms = {"words": typed("text"), "target": target, "secrecy": typed("secrecy")}
    return back_to(calls.ask(reader, scene, token, nonce, characters=asked, hidden=ticked("hidden"), **terms))


@routes.post(f"/calls/<id:call_id>/{one_of('deed', calls.DEEDS)}")
def settle(call_id: str, deed: str) -> ResponseReturnValue:
    reader, found = access.call(visitor().id, call_id)
    calls.DEEDS[deed](reader, found)
    return back_to(found.post_id)
