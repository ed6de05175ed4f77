"""Initiative, turns and rounds."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.characters.queries import characters_in_scene
from pbp.http.context import one_of, visitor
from pbp.posts.writing.submission import Nonce
from pbp.turns import rounds
from pbp.turns.order import ORDERS, turn_order
from pbp.web.pages import campaign_page, form_flag, form_value, or_show

routes = Blueprint("rounds", __name__)


@routes.get("/s/<id:scene_id>/round")
def arranging(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    parts = characters_in_scene(reader, scene)
    return campaign_page(
        "turns/round.html", reader, scene=scene, standing=turn_order(scene), parts=parts, orders=ORDERS
    )


def _to_scene(scene_id: str) -> ResponseReturnValue:
    return redirect(url_for(".arranging" if form_flag("arranging") else "scenes.show", scene_id=scene_id), 303)


@routes.post("/s/<id:scene_id>/round")
@or_show(arranging)
def initiative(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    nonce = Nonce.of(None, form_value("server_nonce"))
    rounds.roll_initiative(reader, scene, nonce, request.form.getlist("characters"), form_value("order") or "strict")
    return _to_scene(scene_id)


@routes.post(f"/s/<id:scene_id>/round/{one_of('deed', rounds.ROUND_ACTIONS)}")
@or_show(arranging)
def arrange(scene_id: str, deed: str) -> ResponseReturnValue:
    rounds.ROUND_ACTIONS[deed](*access.scene(visitor().id, scene_id), form_value("round"))
    return _to_scene(scene_id)


@routes.post(f"/s/<id:scene_id>/turns/<id:character_id>/{one_of('deed', rounds.TURN_ACTIONS)}")
def turn(scene_id: str, character_id: str, deed: str) -> ResponseReturnValue:
    rounds.TURN_ACTIONS[deed](*access.scene(visitor().id, scene_id), character_id, form_value("round"))
    return _to_scene(scene_id)
