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
    """Shows the round's order of turns, or the form that rolls initiative."""
    reader, scene = access.scene(visitor().id, scene_id)
    characters = characters_in_scene(reader, scene)
    return campaign_page(
        "turns/round.html", reader, scene=scene, order=turn_order(scene), characters=characters, orders=ORDERS
    )


def _after_change(scene_id: str) -> ResponseReturnValue:
    """Goes back to the page that held the form: the round's own, or the scene."""
    return redirect(url_for(".arranging" if form_flag("arranging") else "scenes.show", scene_id=scene_id), 303)


@routes.post("/s/<id:scene_id>/round")
@or_show(arranging)
def initiative(scene_id: str) -> ResponseReturnValue:
    """Rolls initiative for the chosen characters, which starts a round or adds them to it."""
    reader, scene = access.scene(visitor().id, scene_id)
    nonce = Nonce.of(None, form_value("server_nonce"))
    rounds.roll_initiative(reader, scene, nonce, request.form.getlist("characters"), form_value("order") or "strict")
    return _after_change(scene_id)


@routes.post(f"/s/<id:scene_id>/round/{one_of('action', rounds.ROUND_ACTIONS)}")
@or_show(arranging)
def arrange(scene_id: str, action: str) -> ResponseReturnValue:
    """Starts the next round, ends the rounds, or changes how turns are taken."""
    rounds.ROUND_ACTIONS[action](*access.scene(visitor().id, scene_id), form_value("round"))
    return _after_change(scene_id)


@routes.post(f"/s/<id:scene_id>/turns/<id:character_id>/{one_of('action', rounds.TURN_ACTIONS)}")
def turn(scene_id: str, character_id: str, action: str) -> ResponseReturnValue:
    """Ends, moves or removes a character's turn, or grants it an action."""
    rounds.TURN_ACTIONS[action](*access.scene(visitor().id, scene_id), character_id, form_value("round"))
    return _after_change(scene_id)
