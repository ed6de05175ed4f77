"""API routes for the safety tools: pauses, content warnings, lines and veils."""

from typing import Any

from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pbp import access
from pbp.api.schemas import listing
from pbp.http.context import visitor
from pbp.moderation import safety

routes = Blueprint("Safety", __name__)


class Warnings(Schema):
    """A scene's content warnings."""

    warnings = fields.String(required=True)


class BoundarySchema(Schema):
    """A subject to leave out (a line) or to keep off screen (a veil)."""

    id = fields.String(dump_only=True)
    kind = fields.String(required=True, metadata={"description": "line or veil"})
    text = fields.String(required=True)


@routes.post("/scenes/<id:scene_id>/pause")
@routes.response(204)
def pause(scene_id: str) -> None:
    """Pause a scene. Who asked is not stored"""
    safety.pause(*access.scene(visitor().id, scene_id))


@routes.post("/scenes/<id:scene_id>/resume")
@routes.response(204)
def resume(scene_id: str) -> None:
    """End a pause"""
    safety.resume(*access.scene(visitor().id, scene_id))


@routes.put("/scenes/<id:scene_id>/warnings")
@routes.arguments(Warnings)
@routes.response(204)
def set_warnings(body: dict[str, Any], scene_id: str) -> None:
    """Set a scene's content warnings"""
    safety.set_warnings(*access.scene(visitor().id, scene_id), body["warnings"])


@routes.get("/campaigns/<id:campaign_id>/boundaries")
@routes.response(200, listing("boundaries", BoundarySchema))
def index(campaign_id: str) -> dict[str, Any]:
    """The table's lines and veils"""
    return {"boundaries": safety.list_boundaries(access.campaign(visitor().id, campaign_id))}


@routes.post("/campaigns/<id:campaign_id>/boundaries")
@routes.arguments(BoundarySchema)
@routes.response(204)
def add_boundary(body: dict[str, Any], campaign_id: str) -> None:
    """Add a line or a veil. Who added it is not stored"""
    safety.add_boundary(access.campaign(visitor().id, campaign_id), body["kind"], body["text"])


@routes.delete("/campaigns/<id:campaign_id>/boundaries/<id:boundary_id>")
@routes.response(204)
def remove_boundary(campaign_id: str, boundary_id: str) -> None:
    """Remove a line or a veil"""
    safety.remove_boundary(access.campaign(visitor().id, campaign_id), boundary_id)
