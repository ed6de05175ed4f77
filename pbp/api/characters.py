from typing import Any

from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pbp import access
from pbp.actions import characters
from pbp.api.schemas import CharacterSchema, listing
from pbp.doors.context import visitor
from pbp.models import Character
from pbp.reading import campaigns

routes = Blueprint("Characters", __name__)


class CharacterChange(Schema):
    name = fields.String()
    description = fields.String()
    sheet = fields.Dict(allow_none=True)


class NewCharacter(CharacterChange):
    name = fields.String(required=True)


class Retirement(Schema):
    retired = fields.Boolean(load_default=True)


class Handover(Schema):
    member_id = fields.String(data_key="member", required=True, allow_none=True)
    secrets_follow = fields.Boolean(load_default=False)


@routes.get("/campaigns/<id:campaign_id>/characters")
@routes.response(200, listing("characters", CharacterSchema))
def index(campaign_id: str) -> dict[str, Any]:
    """The characters; only GMs get the non-player ones"""
    return {"characters": campaigns.characters(access.campaign(visitor().id, campaign_id))}


@routes.post("/campaigns/<id:campaign_id>/characters")
@routes.arguments(NewCharacter)
@routes.response(201, CharacterSchema)
def create(body: dict[str, Any], campaign_id: str) -> Character:
    """Make a character; a GM's is a non-player character"""
    return characters.create(access.campaign(visitor().id, campaign_id), **body)


@routes.get("/characters/<id:character_id>")
@routes.response(200, CharacterSchema)
def show(character_id: str) -> Character:
    """One character"""
    return access.character(visitor().id, character_id)[1]


@routes.patch("/characters/<id:character_id>")
@routes.arguments(CharacterChange)
@routes.response(200, CharacterSchema)
def change(body: dict[str, Any], character_id: str) -> Character:
    """Change a character"""
    reader, character = access.character(visitor().id, character_id)
    characters.change(reader, character, **body)
    return character


@routes.post("/characters/<id:character_id>/retire")
@routes.arguments(Retirement)
@routes.response(200, CharacterSchema)
def retire(body: dict[str, Any], character_id: str) -> Character:
    """Retire a character, or bring one back"""
    reader, character = access.character(visitor().id, character_id)
    characters.retire(reader, character, **body)
    return character


@routes.post("/characters/<id:character_id>/hand-over")
@routes.arguments(Handover)
@routes.response(200, CharacterSchema)
def hand_over(body: dict[str, Any], character_id: str) -> Character:
    """Give a character to a member, or with null to the GMs"""
    reader, character = access.character(visitor().id, character_id)
    characters.hand_over(reader, character, **body)
    return character
