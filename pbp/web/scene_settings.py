"""Opening a scene, and changing its title, its switches and who is in it."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import scene_removal, scenes
from pbp.doors.context import visitor
from pbp.reading import campaigns, places
from pbp.reading.scenes import has_posts
from pbp.web.pages import campaign_page, or_show, ticked, typed

routes = Blueprint("scene_settings", __name__)


@routes.get("/c/<id:campaign_id>/scenes")
def new(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    return campaign_page("scenes/new.html", reader, people=places.members_and_places(reader.campaign.id))


@routes.post("/c/<id:campaign_id>/scenes")
@or_show(new)
def create(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    switches = {name: ticked(name) for name in ("approval", "ooc", "private")}
    # A browser also sends the ticks that unticking Private has hidden.
    members = request.form.getlist("members") if ticked("private") else []
    scene = scenes.open_scene(reader, typed("title"), members=members, **switches)
    return redirect(url_for("scenes.show", scene_id=scene.id), 303)


@routes.get("/s/<id:scene_id>/settings")
def settings(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    access.ensure_gm(reader)
    return campaign_page(
        "scenes/settings.html",
        reader,
        scene=scene,
        people=places.members_and_places(reader.campaign.id),
        seats=campaigns.seats(scene),
        has_posts=has_posts(scene),
    )


@routes.post("/s/<id:scene_id>/settings")
@or_show(settings)
def change(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    scenes.change(reader, scene, typed("title"), typed("reason"), **{name: ticked(name) for name in scenes.SWITCHES})
    return redirect(url_for("scenes.show", scene_id=scene_id), 303)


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


@routes.post("/s/<id:scene_id>/make-private")
@or_show(settings)
def make_private(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    scenes.make_private(reader, scene, request.form.getlist("members"), typed("reason"))
    return _done("The scene is private now.", scene_id)


@routes.post("/s/<id:scene_id>/delete")
@or_show(settings)
def delete(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    scene_removal.delete_scene(reader, scene)
    flash("The scene is deleted.")
    return redirect(url_for("campaigns.show", campaign_id=reader.campaign.id), 303)
