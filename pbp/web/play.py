"""Called rolls, rounds and session markers."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import calls, chapters, rounds
from pbp.actions.posts import Nonce
from pbp.doors.context import one_of, visitor
from pbp.reading import sheets
from pbp.reading.chapters import contents
from pbp.reading.rounds import ORDERS, standing
from pbp.rules import SYSTEMS
from pbp.web.pages import campaign_page, or_show, ticked, typed
from pbp.web.posts import back_to

routes = Blueprint("play", __name__)


def _nonce() -> Nonce:
    return Nonce.of(None, typed("server_nonce"))


@routes.get("/s/<id:scene_id>/sheet/<id:character_id>")
def sheet(scene_id: str, character_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    character = access.character_in(reader, character_id)
    access.ensure_plays(reader, character)
    buttons = SYSTEMS[reader.campaign.rules].buttons(sheets.context(reader, character))
    return campaign_page("play/sheet.html", reader, scene=scene, character=character, buttons=buttons)


@routes.get("/s/<id:scene_id>/call")
def calling(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    parts = calls.present(reader, scene)
    known = [actor.sheet for actor in sheets.context(reader, None).others() if not actor.npc]
    offers = SYSTEMS[reader.campaign.rules].callable(reader.campaign.options, known)
    return campaign_page("play/call.html", reader, scene=scene, parts=parts, offers=offers, secrecies=calls.SECRECIES)


@routes.post("/s/<id:scene_id>/call")
@or_show(calling)
def call(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    token, target, asked = typed("token") or typed("offer"), typed("target"), request.form.getlist("characters")
    if ticked("for_them"):
        return back_to(calls.roll_for(reader, scene, token, _nonce(), characters=asked, target=target))
    terms = {"words": typed("text"), "target": target, "secrecy": typed("secrecy")}
    return back_to(calls.ask(reader, scene, token, _nonce(), characters=asked, hidden=ticked("hidden"), **terms))


@routes.post(f"/calls/<id:call_id>/{one_of('deed', calls.DEEDS)}")
def settle(call_id: str, deed: str) -> ResponseReturnValue:
    reader, found = access.call(visitor().id, call_id)
    calls.DEEDS[deed](reader, found)
    return back_to(found.post_id)


@routes.get("/s/<id:scene_id>/round")
def arranging(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    parts = calls.present(reader, scene)
    return campaign_page("play/round.html", reader, scene=scene, standing=standing(scene), parts=parts, orders=ORDERS)


def _to_scene(scene_id: str) -> ResponseReturnValue:
    return redirect(url_for(".arranging" if ticked("arranging") else "scenes.show", scene_id=scene_id), 303)


@routes.post("/s/<id:scene_id>/round")
@or_show(arranging)
def initiative(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    rounds.roll_initiative(reader, scene, _nonce(), request.form.getlist("characters"), typed("order") or "strict")
    return _to_scene(scene_id)


@routes.post(f"/s/<id:scene_id>/round/{one_of('deed', rounds.ROUND_DEEDS)}")
@or_show(arranging)
def arrange(scene_id: str, deed: str) -> ResponseReturnValue:
    rounds.ROUND_DEEDS[deed](*access.scene(visitor().id, scene_id), typed("round"))
    return _to_scene(scene_id)


@routes.post(f"/s/<id:scene_id>/turns/<id:character_id>/{one_of('deed', rounds.TURN_DEEDS)}")
def turn(scene_id: str, character_id: str, deed: str) -> ResponseReturnValue:
    rounds.TURN_DEEDS[deed](*access.scene(visitor().id, scene_id), character_id, typed("round"))
    return _to_scene(scene_id)


@routes.get("/c/<id:campaign_id>/chapters")
def story(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("play/chapters.html", reader, contents=contents(reader))


@routes.post("/c/<id:campaign_id>/chapters")
@routes.post("/c/<id:campaign_id>/chapters/<id:chapter_id>")
@or_show(story)
def mark(campaign_id: str, chapter_id: str | None = None) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    if chapter_id and ticked("remove"):
        chapters.unmark(reader, chapter_id)
    else:
        chapters.mark(reader, typed("title"), typed("text"), request.form.getlist("scenes"), chapter_id)
    return redirect(url_for(".story", campaign_id=campaign_id), 303)
