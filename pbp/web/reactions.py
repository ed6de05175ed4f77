from flask import Blueprint
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import reactions
from pbp.doors.context import visitor, wants_json
from pbp.web.pages import ticked
from pbp.web.posts import back_to

routes = Blueprint("reactions", __name__)


@routes.post("/p/<id:post_id>/react/<name>")
def react(post_id: str, name: str) -> ResponseReturnValue:
    reactions.react(*access.post(visitor().id, post_id), name, on=not ticked("off"))
    return {} if wants_json() else back_to(post_id)
