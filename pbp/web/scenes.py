from typing import Any

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.actions import scenes
from pbp.doors import streams
from pbp.doors.context import visitor
from pbp.models import Scene
from pbp.reading import campaigns, changes, rounds, transcript, waits
from pbp.web import composer
from pbp.web.articles import article
from pbp.web.pages import campaign_page, or_show, ticked, typed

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
    scenes.mark_read(reader, post)
    return redirect(url_for(".show", scene_id=post.scene_id), 303) if ticked("onward") else {}


@routes.get("/c/<id:campaign_id>/scenes")
def new(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    return campaign_page("scenes/new.html", reader, cast=campaigns.cast(reader))


@routes.post("/c/<id:campaign_id>/scenes")
@or_show(new)
def create(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    switches = {name: ticked(name) for name in ("approval", "ooc", "private")}
    scene = scenes.open_scene(reader, typed("title"), members=request.form.getlist("members"), **switches)
    return redirect(url_for(".show", scene_id=scene.id), 303)


@routes.get("/s/<id:scene_id>/settings")
def settings(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    access.ensure_gm(reader)
    cast, seats = campaigns.cast(reader), campaigns.seats(scene)
    return campaign_page("scenes/settings.html", reader, scene=scene, cast=cast, seats=seats)


@routes.post("/s/<id:scene_id>/settings")
@or_show(settings)
def change(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    scenes.change(reader, scene, typed("title"), typed("reason"), **{name: ticked(name) for name in scenes.SWITCHES})
    return redirect(url_for(".show", scene_id=scene_id), 303)


def _done(message: str, scene_id: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".settings", scene_id=scene_id), 303)


@routes.post("/s/<id:scene_id>/seats/<id:member_id>")
@or_show(settings)
def seat(scene_id: str, member_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    if ticked("out"):
        scenes.unseat(reader, scene, member_id)
        return _done("They can no longer read this scene.", scene_id)
    scenes.seat(reader, scene, member_id, ticked("sees_past"))
    return _done("They are in the scene.", scene_id)


@routes.post("/s/<id:scene_id>/reveal")
@or_show(settings)
def reveal(scene_id: str) -> ResponseReturnValue:
    scenes.reveal(*access.scene(visitor().id, scene_id), typed("reason"))
    return _done("Everyone in the campaign can read this scene now.", scene_id)
