from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from pbp import access
from pbp.access import Reader
from pbp.actions import desk, rulings, secrets
from pbp.actions.posts import Nonce
from pbp.api.moderation import Flag
from pbp.api.schemas import PostSchema, Reasoned, RollSchema, listing
from pbp.doors import streams
from pbp.doors.context import visitor
from pbp.models import Roll
from pbp.reading import rolls
from pbp.reading.posts import PostView, one

routes = Blueprint("Rolls", __name__)
ROLL = "/campaigns/<id:campaign_id>/rolls/<seq:seq>"


class Older(Schema):
    before = fields.Integer(validate=validate.Range(1, 2**31 - 1))


class Amendment(Reasoned):
    token = fields.String(required=True)


class Outcome(Schema):
    text = fields.String(required=True)
    nonce = fields.String(load_default=None)


def _roll(campaign_id: str, seq: int) -> tuple[Reader, Roll]:
    reader = access.campaign(visitor().id, campaign_id)
    return reader, access.roll(reader, seq)


@routes.get("/campaigns/<id:campaign_id>/rolls")
@routes.arguments(Older, location="query")
@routes.response(200, listing("rolls", RollSchema))
def index(query: dict[str, Any], campaign_id: str) -> dict[str, Any]:
    """The rolls that you can see, newest first, 50 at a time"""
    return {"rolls": [line.roll for line in rolls.page(access.campaign(visitor().id, campaign_id), **query).lines]}


@routes.get("/campaigns/<id:campaign_id>/ledger")
@routes.response(200, {"type": "string"}, content_type="application/jsonl")
def ledger(campaign_id: str) -> Response:
    """The ledger file, for `pbp verify`"""
    return streams.ledger(access.campaign(visitor().id, campaign_id))


@routes.post(f"{ROLL}/void")
@routes.arguments(Reasoned)
@routes.response(200, RollSchema)
def void(body: dict[str, Any], campaign_id: str, seq: int) -> Roll:
    """Void a roll, for good"""
    reader, roll = _roll(campaign_id, seq)
    rulings.void(reader, roll, **body)
    return roll


@routes.post(f"{ROLL}/amend")
@routes.arguments(Amendment)
@routes.response(200, RollSchema)
def amend(body: dict[str, Any], campaign_id: str, seq: int) -> Roll:
    """Correct a roll and keep its dice"""
    reader, roll = _roll(campaign_id, seq)
    rulings.amend(reader, roll, **body)
    return roll


@routes.post(f"{ROLL}/reveal")
@routes.arguments(Reasoned)
@routes.response(200, RollSchema)
def reveal(body: dict[str, Any], campaign_id: str, seq: int) -> Roll:
    """Show a secret roll to everyone in its scene"""
    reader, roll = _roll(campaign_id, seq)
    secrets.reveal_roll(reader, roll, **body)
    return roll


@routes.post(f"{ROLL}/narrate")
@routes.arguments(Outcome)
@routes.response(201, PostSchema)
def narrate(body: dict[str, Any], campaign_id: str, seq: int) -> PostView:
    """Attach a roll's outcome to its post. That of a secret roll is whispered to whoever rolled it"""
    reader, roll = _roll(campaign_id, seq)
    return one(reader, rulings.narrate(reader, roll, body["text"], Nonce.of(body["nonce"])), whole=True)


@routes.post(f"{ROLL}/flag")
@routes.arguments(Flag)
@routes.response(204)
def flag(body: dict[str, Any], campaign_id: str, seq: int) -> None:
    """Put a roll on the GMs' desk"""
    desk.request(*_roll(campaign_id, seq), body["kind"], body["reason"])
