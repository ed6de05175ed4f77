"""The reaction buttons under a post."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.http.context import visitor, wants_json
from pbp.posts import reactions
from pbp.web.pages import form_flag
from pbp.web.posts.post import back_to

routes = Blueprint("reactions", __name__)


@routes.post("/p/<id:post_id>/react/<name>")
def react(post_id: str, name: str) -> ResponseReturnValue:
    """Adds the reader's reaction to a post, or takes it away."""
    reactions.react(*access.post(visitor().id, post_id), name, on=not form_flag("off"))
    return {} if wants_json() else back_to(post_id)
