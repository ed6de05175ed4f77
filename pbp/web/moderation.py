"""A GM's deeds on a post. Each has a small page that says what it will do and asks why."""

from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import moderation, secrets
from pbp.actions.deeds import DEEDS
from pbp.doors.context import one_of, visitor
from pbp.reading import history, spending, transcript
from pbp.web.pages import or_show, ticked, typed
from pbp.web.posts import about_post, back_to

routes = Blueprint("moderation", __name__)
DEED = f"/p/<id:post_id>/{one_of('deed', [*DEEDS, 'move', 'reveal'])}"


@routes.get(DEED)
def ask(post_id: str, deed: str) -> ResponseReturnValue:
    reader, post = access.post(visitor().id, post_id)
    access.ensure_gm(reader)
    scene = access.scene_in(reader, post.scene_id)
    ranged = deed in ("strike", "unstrike")
    following = transcript.page(reader, scene, after=post_id, limit=moderation.MOST_AT_ONCE - 1).posts if ranged else []
    values = {"following": following, "secrets": history.secrets(reader, post), "version": post.latest_id}
    spent = spending.spent([post_id, *(each.id for each in following)]) if deed == "strike" else {}
    may_widen = scene.private or post.own_circle is not None
    return about_post("posts/deed.html", post_id, deed=deed, spent=spent, may_widen=may_widen, **values)


@routes.post(DEED)
@or_show(ask)
def do(post_id: str, deed: str) -> ResponseReturnValue:
    reader, post = access.post(visitor().id, post_id)
    access.ensure_gm(reader)
    reason = typed("reason")
    if deed == "move":
        to = access.scene_in(reader, typed("scene"))
        moderation.move(reader, post, to, reason, replies=ticked("replies"), widen=ticked("widen"))
    elif deed == "reveal":
        secrets.reveal(reader, post, request.form.get("passage", type=int), reason, typed("version"))
    else:
        more: dict[str, Any] = {"seen": typed("version")} if deed in ("approve", "return") else {}
        if deed in ("strike", "unstrike") and typed("through"):
            more["through"] = access.post_in(reader, typed("through"))
        if deed == "strike":
            more["undo"] = ticked("undo")
        DEEDS[deed](reader, post, reason=reason, **more)
    return back_to(post_id)
