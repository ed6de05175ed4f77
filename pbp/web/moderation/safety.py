"""The safety tools: pausing a scene, content warnings, and lines and veils."""

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.http.context import visitor
from pbp.moderation import safety
from pbp.moderation.safety import list_boundaries
from pbp.web.pages import campaign_page, form_value, or_show

routes = Blueprint("safety", __name__)


def _to_scene(scene_id: str) -> ResponseReturnValue:
    return redirect(url_for("scenes.show", scene_id=scene_id), 303)


@routes.get("/s/<id:scene_id>/pause")
def ask(scene_id: str) -> ResponseReturnValue:
    """Explains what pausing does, with the button that pauses."""
    reader, scene = access.scene(visitor().id, scene_id)
    return campaign_page("moderation/pause.html", reader, scene=scene)


@routes.post("/s/<id:scene_id>/pause")
@or_show(ask)
def pause(scene_id: str) -> ResponseReturnValue:
    """Pauses a scene, without recording who asked."""
    safety.pause(*access.scene(visitor().id, scene_id))
    return _to_scene(scene_id)


@routes.post("/s/<id:scene_id>/resume")
def resume(scene_id: str) -> ResponseReturnValue:
    """Lets play go on in a paused scene."""
    safety.resume(*access.scene(visitor().id, scene_id))
    return _to_scene(scene_id)


@routes.get("/s/<id:scene_id>/warnings")
def warnings(scene_id: str) -> ResponseReturnValue:
    """Shows the form for a scene's content warnings."""
    reader, scene = access.scene(visitor().id, scene_id)
    access.ensure_gm(reader)
    return campaign_page("moderation/warnings.html", reader, scene=scene)


@routes.post("/s/<id:scene_id>/warnings")
@or_show(warnings)
def warn(scene_id: str) -> ResponseReturnValue:
    """Stores a scene's content warnings."""
    safety.set_warnings(*access.scene(visitor().id, scene_id), form_value("warnings"))
    return _to_scene(scene_id)


@routes.get("/c/<id:campaign_id>/boundaries")
def index(campaign_id: str) -> ResponseReturnValue:
    """Lists the campaign's lines and veils."""
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("moderation/boundaries.html", reader, boundaries=list_boundaries(reader))


@routes.post("/c/<id:campaign_id>/boundaries")
@or_show(index)
def draw(campaign_id: str) -> ResponseReturnValue:
    """Adds a line or a veil, without recording who asked."""
    safety.add_boundary(access.campaign(visitor().id, campaign_id), form_value("kind"), form_value("text"))
    flash("It is on the list, without your name.")
    return redirect(url_for(".index", campaign_id=campaign_id), 303)


@routes.post("/c/<id:campaign_id>/boundaries/<id:boundary_id>/remove")
@or_show(index)
def lift(campaign_id: str, boundary_id: str) -> ResponseReturnValue:
    """Removes a line or a veil."""
    safety.remove_boundary(access.campaign(visitor().id, campaign_id), boundary_id)
    return redirect(url_for(".index", campaign_id=campaign_id), 303)
