"""Initiative, turns and rounds."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import calls, rounds
from pbp.actions.posts import Nonce
from pbp.doors.context import one_of, visitor
from pbp.reading.rounds import ORDERS, standing
from pbp.web.pages import campaign_page, or_show, ticked, typed

routes = Blueprint("rounds", __name__)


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
    nonce = Nonce.of(None, typed("server_nonce"))
    rounds.roll_initiative(reader, scene, nonce, request.form.getlist("characters"), typed("order") or "strict")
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
