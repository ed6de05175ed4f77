"""A GM's deeds on a post. Each has a small page that says what it will do and asks why."""

from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.board import spending
from pbp.http.context import one_of, visitor
from pbp.moderation import reveals
from pbp.moderation.actions import POST_ACTIONS
from pbp.moderation.commands import MAX_AT_ONCE, move_post
from pbp.posts import history, transcript
from pbp.web.pages import form_flag, form_value, or_show
from pbp.web.posts.post import about_post, back_to

routes = Blueprint("moderation", __name__)
DEED = f"/p/<id:post_id>/{one_of('deed', [*POST_ACTIONS, 'move', 'reveal'])}"


@routes.get(DEED)
def ask(post_id: str, deed: str) -> ResponseReturnValue:
    reader, post = access.post(visitor().id, post_id)
    access.ensure_gm(reader)
    scene = access.scene_in(reader, post.scene_id)
    ranged = deed in ("strike", "unstrike")
    following = transcript.page(reader, scene, after=post_id, limit=MAX_AT_ONCE - 1).posts if ranged else []
    values = {"following": following, "secrets": history.secrets(reader, post), "version": post.latest_id}
    spent = spending.describe_spends([post_id, *(each.id for each in following)]) if deed == "strike" else {}
    may_widen = scene.private or post.own_limit is not None
    return about_post("moderation/action.html", post_id, deed=deed, spent=spent, may_widen=may_widen, **values)


@routes.post(DEED)
@or_show(ask)
def do(post_id: str, deed: str) -> ResponseReturnValue:
    reader, post = access.post(visitor().id, post_id)
    access.ensure_gm(reader)
    reason = form_value("reason")
    if deed == "move":
        to = access.scene_in(reader, form_value("scene"))
        move_post(reader, post, to, reason, replies=form_flag("replies"), widen=form_flag("widen"))
    elif deed == "reveal":
        reveals.reveal_secret(reader, post, request.form.get("passage", type=int), reason, form_value("version"))
    else:
        more: dict[str, Any] = {"seen": form_value("version")} if deed in ("approve", "return") else {}
        if deed in ("strike", "unstrike") and form_value("through"):
            more["through"] = access.post_in(reader, form_value("through"))
        if deed == "strike":
            more["undo"] = form_flag("undo")
        POST_ACTIONS[deed](reader, post, reason=reason, **more)
    return back_to(post_id)
