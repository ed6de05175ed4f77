from functools import partial

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.actions import marks
from pbp.doors import streams
from pbp.doors.context import visitor, wants_json
from pbp.errors import Missing
from pbp.models import Scene
from pbp.reading import campaigns, changes, progress, rounds, transcript, waits
from pbp.reading.campaigns import SceneLine
from pbp.reading.roster import Roster
from pbp.web import composer
from pbp.web.articles import article
from pbp.web.pages import campaign_page, ticked, typed

routes = Blueprint("scenes", __name__)


def _looking(scene_id: str) -> tuple[Reader, Scene, str]:
    """A GM may look through a player's eyes, with `?as=`."""
    reader, scene = access.scene(visitor().id, scene_id)
    if "as" in request.args:
        reader = access.as_member(reader, request.args["as"])
        access.ensure_sees_scene(reader, scene)
    show = "all" if "unread" in request.args else request.args.get("show", "")
    return reader, scene, show if show in transcript.FILTERS else "all"


def _page(reader: Reader, scene: Scene, line: SceneLine, showing: str, roster: Roster) -> transcript.Page:
    """The posts that the address asks for."""
    asked = request.args
    if "unread" in asked or (not asked and line.read_to is not None):
        return progress.resume(reader, scene, line, roster)
    page = partial(transcript.page, reader, scene, show=showing, roster=roster)
    try:
        return page(before=asked.get("before"), after=asked.get("after"), at=asked.get("at"))
    except Missing:
        if "at" not in asked:
            raise
        # A tab can stay open on a post for longer than that post stays in the scene.
        return page()


@routes.get("/s/<id:scene_id>")
def show(scene_id: str) -> ResponseReturnValue:
    reader, scene, showing = _looking(scene_id)
    sidebar = campaigns.sidebar(reader)
    line = next((each for each in sidebar.scenes if each.id == scene.id), None)
    if line is None:
        raise Missing
    cast, seats = campaigns.cast(reader), campaigns.seats(scene)
    page = _page(reader, scene, line, showing, cast.roster)
    groups = transcript.grouped(scene, page.posts)
    unread = progress.on_page(reader, line, page, groups)
    # Beside the open scene, a count would be out of date as soon as the reader scrolled.
    line.unread = 0
    return campaign_page(
        "scenes/show.html",
        reader,
        scene=scene,
        sidebar=sidebar,
        page=page,
        groups=groups,
        unread=unread,
        show=showing,
        cursor=changes.cursor(reader),
        pins=campaigns.pins(reader, scene),
        seats=seats,
        cast=cast,
        standing=rounds.standing(scene),
        awaited=waits.in_scene(reader, scene),
        own=cast.own(reader),
        form=composer.blank(reader, scene, cast, page.posts, seats=seats),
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
    """A button marks all up to a post. A script names the posts that were `seen`, and the `top` one of its page."""
    reader, post = access.post(visitor().id, post_id)
    if "seen" in request.form:
        marks.mark_seen(reader, post.scene_id, typed("seen").split())
        return progress.report(reader, post.scene_id, typed("top") or post.id)
    marks.mark_read(reader, post)
    return redirect(url_for(".show", scene_id=post.scene_id, _anchor="unread"), 303) if ticked("onward") else {}


@routes.post("/p/<id:post_id>/unread")
def mark_unread(post_id: str) -> ResponseReturnValue:
    reader, post = access.post(visitor().id, post_id)
    marks.mark_unread(reader, post)
    if wants_json():
        return progress.report(reader, post.scene_id, typed("top") or post.id)
    flash("Marked unread from that post on.")
    # Not to the scene, whose script would mark the post read again.
    return redirect(url_for("campaigns.show", campaign_id=reader.campaign.id), 303)


@routes.post("/s/<id:scene_id>/read")
def mark_scene_read(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    marks.mark_all_read(reader, [scene.id])
    return redirect(url_for(".show", scene_id=scene.id), 303)


@routes.post("/c/<id:campaign_id>/read")
def mark_campaign_read(campaign_id: str) -> ResponseReturnValue:
    marks.mark_campaign_read(access.campaign(visitor().id, campaign_id))
    flash("Every scene is marked as read.")
    return redirect(url_for("campaigns.show", campaign_id=campaign_id), 303)
