from flask import Blueprint
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import reactions
from pbp.doors.context import one_of, visitor, wants_json
from pbp.reading.reactions import REACTIONS
from pbp.web.pages import ticked
from pbp.web.posts import back_to

routes = Blueprint("reactions", __name__)


@routes.post(f"/p/<id:post_id>/react/{one_of('name', REACTIONS)}")
def react(post_id: str, name: str) -> ResponseReturnValue:
    reactions.react(*access.post(visitor().id, post_id), name, on=not ticked("off"))
    return {} if wants_json() else back_to(post_id)
