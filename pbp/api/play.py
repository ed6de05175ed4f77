from typing import Any

from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pbp import access
from pbp.actions import calls, chapters, rounds
from pbp.actions.posts import Nonce
from pbp.api.schemas import PostSchema, Reasoned, listing
from pbp.doors.context import one_of, visitor
from pbp.models import Chapter
from pbp.reading import chapters as contents
from pbp.reading.posts import PostView, one
from pbp.reading.rounds import Standing, standing

routes = Blueprint("Play", __name__)


class ForParty(Schema):
    characters = fields.List(fields.String(), metadata={"description": "Left out: every player's in the scene."})
    nonce = fields.String(load_default=None)


class PartyRoll(ForParty):
    token = fields.String(required=True)
    target = fields.String()


class NewCall(PartyRoll):
    words = fields.String(data_key="text")
    hidden = fields.Boolean(metadata={"description": "Keep the target from the players."})
    secrecy = fields.String(metadata={"description": "secret or blind"})


class Initiative(ForParty):
    order = fields.String(metadata={"description": "strict, blocks or free"})


class Seen(Schema):
    seen = fields.String(data_key="round", metadata={"description": "The round's id; 409 if it is over."})


class TurnSchema(Schema):
    character = fields.String(attribute="character.id")
    name = fields.String(attribute="character.name")
    initiative = fields.Integer(attribute="turn.initiative")
    done = fields.Boolean(attribute="turn.done")
    up = fields.Boolean()


class RoundSchema(Schema):
    id = fields.String(attribute="round.id")
    number = fields.Integer(attribute="round.number")
    order = fields.String(attribute="round.order")
    turns = fields.List(fields.Nested(TurnSchema), attribute="places")


class NewChapter(Schema):
    title = fields.String(required=True)
    recap = fields.String()
    scenes = fields.List(fields.String(), load_only=True)


class ChapterSchema(NewChapter):
    id = fields.String()


class ContentsSchema(Schema):
    chapter = fields.Nested(ChapterSchema, allow_none=True)
    scenes = fields.Function(lambda part: [scene.id for scene in part.scenes], metadata={"type": "array"})


@routes.post("/scenes/<id:scene_id>/calls")
@routes.arguments(NewCall)
@routes.response(201, PostSchema)
def ask(body: dict[str, Any], scene_id: str) -> PostView:
    """Call for a roll. A player answers with a post whose `answers` is the call's id"""
    reader, scene = access.scene(visitor().id, scene_id)
    return one(reader, calls.ask(reader, scene, nonce=Nonce.of(body.pop("nonce")), **body), whole=True)


@routes.post("/scenes/<id:scene_id>/party-rolls")
@routes.arguments(PartyRoll)
@routes.response(201, PostSchema)
def roll_for(body: dict[str, Any], scene_id: str) -> PostView:
    """Roll for the party in secret"""
    reader, scene = access.scene(visitor().id, scene_id)
    return one(reader, calls.roll_for(reader, scene, nonce=Nonce.of(body.pop("nonce")), **body), whole=True)


@routes.post(f"/calls/<id:call_id>/{one_of('deed', calls.DEEDS)}")
@routes.arguments(Reasoned)
@routes.response(200, PostSchema)
def settle(body: dict[str, Any], call_id: str, deed: str) -> PostView:
    """`close` a call or call an opposed roll off, or apply its `damage`"""
    reader, call = access.call(visitor().id, call_id)
    calls.DEEDS[deed](reader, call, **body)
    return one(reader, call.post_id, whole=True)


@routes.post("/scenes/<id:scene_id>/initiative")
@routes.arguments(Initiative)
@routes.response(201, PostSchema)
def initiative(body: dict[str, Any], scene_id: str) -> PostView:
    """Roll initiative and start the first round, or add characters to the round"""
    reader, scene = access.scene(visitor().id, scene_id)
    return one(reader, rounds.roll_initiative(reader, scene, Nonce.of(body.pop("nonce")), **body), whole=True)


@routes.get("/scenes/<id:scene_id>/round")
@routes.response(200, RoundSchema)
def show_round(scene_id: str) -> Standing | dict[str, Any]:
    """The round and whose turn it is; empty when none is being played"""
    return standing(access.scene(visitor().id, scene_id)[1]) or {}


@routes.post(f"/scenes/<id:scene_id>/round/{one_of('deed', rounds.ROUND_DEEDS)}")
@routes.arguments(Seen)
@routes.response(200, RoundSchema)
def arrange(body: dict[str, Any], scene_id: str, deed: str) -> Standing | dict[str, Any]:
    """Go to the `next` round, `finish`, or change the order to `strict`, `blocks` or `free`"""
    reader, scene = access.scene(visitor().id, scene_id)
    rounds.ROUND_DEEDS[deed](reader, scene, **body)
    return standing(scene) or {}


@routes.post(f"/scenes/<id:scene_id>/turns/<id:character_id>/{one_of('deed', rounds.TURN_DEEDS)}")
@routes.arguments(Seen)
@routes.response(200, RoundSchema)
def turn(body: dict[str, Any], scene_id: str, character_id: str, deed: str) -> Standing | dict[str, Any]:
    """`end` or skip a turn, `grant` an action, move it `earlier` or `later`, or `remove` it"""
    reader, scene = access.scene(visitor().id, scene_id)
    rounds.TURN_DEEDS[deed](reader, scene, character_id, **body)
    return standing(scene) or {}


@routes.get("/campaigns/<id:campaign_id>/chapters")
@routes.response(200, listing("chapters", ContentsSchema))
def index(campaign_id: str) -> dict[str, Any]:
    """Session markers with their scenes, after the scenes that are under none"""
    return {"chapters": contents.contents(access.campaign(visitor().id, campaign_id))}


@routes.post("/campaigns/<id:campaign_id>/chapters")
@routes.arguments(NewChapter)
@routes.response(201, ChapterSchema)
def mark(body: dict[str, Any], campaign_id: str) -> Chapter:
    """Mark a session"""
    return chapters.mark(access.campaign(visitor().id, campaign_id), **body)


@routes.delete("/campaigns/<id:campaign_id>/chapters/<id:chapter_id>")
@routes.response(204)
def unmark(campaign_id: str, chapter_id: str) -> None:
    """Remove a session marker and destroy its recap; its scenes stay"""
    chapters.unmark(access.campaign(visitor().id, campaign_id), chapter_id)
