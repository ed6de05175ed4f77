from typing import Any

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.actions import marks
from pbp.doors import streams
from pbp.doors.context import visitor
from pbp.models import Scene
from pbp.reading import campaigns, changes, rounds, transcript, waits
from pbp.web import composer
from pbp.web.articles import article
from pbp.web.pages import campaign_page, ticked

routes = Blueprint("scenes", __name__)


def _looking(scene_id: str) -> tuple[Reader, Scene, str]:
    """A GM may look through a player's eyes, with `?as=`."""
    reader, scene = access.scene(visitor().id, scene_id)
    if "as" in request.args:
        reader = access.as_member(reader, request.args["as"])
        access.ensure_sees_scene(reader, scene)
    show = request.args.get("show", "")
    return reader, scene, show if show in transcript.FILTERS else "all"


@routes.get("/s/<id:scene_id>")
def show(scene_id: str) -> ResponseReturnValue:
    reader, scene, showing = _looking(scene_id)
    paging: dict[str, Any] = {name: request.args.get(name) for name in ("before", "after", "at")}
    sidebar = campaigns.sidebar(reader, scene.id)
    if not request.args:
        paging["read_to"] = next((line.read_to for line in sidebar.scenes if line.id == scene.id), None)
    page = transcript.page(reader, scene, show=showing, **paging)
    cast = campaigns.cast(reader)
    return campaign_page(
        "scenes/show.html",
        reader,
        scene=scene,
        sidebar=sidebar,
        page=page,
        groups=transcript.grouped(scene, page.posts),
        show=showing,
        cursor=changes.cursor(reader),
        pins=campaigns.pins(reader, scene),
        seats=campaigns.seats(scene),
        cast=cast,
        standing=rounds.standing(scene),
        awaited=waits.in_scene(reader, scene),
        own=cast.own(reader),
        form=composer.blank(reader, scene, cast, page.posts),
        borrowed="as" in request.args,
    )


@routes.get("/s/<id:scene_id>/changes")
def catch_up(scene_id: str) -> ResponseReturnValue:
    reader, scene, showing = _looking(scene_id)
    found = changes.since(reader, scene, request.args.get("cursor", ""), showing)
    posts = [
        {"id": update.post.id, "html": article(update.post), "is_new": update.is_new, "before": update.before}
        for update in found.updates
    ]
    return {"cursor": found.cursor, "posts": posts, "gone": found.gone, "scene_changed": found.scene_changed}


@routes.get("/s/<id:scene_id>/events")
def events(scene_id: str) -> ResponseReturnValue:
    return streams.events(*access.scene(visitor().id, scene_id))


@routes.post("/p/<id:post_id>/read")
def mark_read(post_id: str) -> ResponseReturnValue:
    reader, post = access.post(visitor().id, post_id)
    marks.mark_read(reader, post)
    return redirect(url_for(".show", scene_id=post.scene_id), 303) if ticked("onward") else {}
