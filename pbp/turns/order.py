"""Whose turn it is."""

from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import bindparam, select

from pbp.errors import Conflict, Refusal
from pbp.models import Character, Round, Scene, Turn, db

ORDERS = {"strict": "Strictly in turn", "blocks": "In blocks: any order within a side", "free": "In any order"}

_TURNS = (
    select(Round, Turn, Character)
    .join(Turn, Turn.round_id == Round.id)
    .join(Character, Character.id == Turn.character_id)
    .where(Round.id == bindparam("round"))
    .order_by(Turn.position)
)


@dataclass
class Participant:
    turn: Turn
    character: Character
    up: bool = False


@dataclass
class TurnOrder:
    round: Round
    places: list[Participant]

    def of(self, character_id: str) -> Participant | None:
        return next((place for place in self.places if place.character.id == character_id), None)

    @property
    def up(self) -> list[Participant]:
        return [place for place in self.places if place.up]

    @property
    def waiting(self) -> list[Participant]:
        return [place for place in self.places if not place.turn.done]


def turn_order(scene: Scene) -> TurnOrder | None:
    rows = db.session.execute(_TURNS, {"round": scene.round_id}).all() if scene.round_id else ()
    if not rows:
        return None
    found = TurnOrder(rows[0][0], [Participant(turn, character) for _, turn, character in rows])

    def block(place: Participant) -> object:
        """Neighbours in the order who share this may act in any order."""
        return {"strict": place.character.id, "blocks": place.character.member_id is None}.get(found.round.order)

    blocks = ([place for place in run if not place.turn.done] for _, run in groupby(found.places, block))
    for place in next(filter(None, blocks), []):
        place.up = True
    return found


def current_order(scene: Scene, seen: str | None = None) -> TurnOrder:
    """`seen` is the round that the caller's page showed."""
    found = turn_order(scene)
    if found is None:
        raise Conflict("No round is being played in this scene.")
    if seen and seen != found.round.id:
        raise Conflict(f"The scene has moved on to round {found.round.number}.")
    return found


def ensure_may_act(scene: Scene, character: Character, actions: int, span: tuple[int, int]) -> None:
    found = turn_order(scene)
    place = found and found.of(character.id)
    if not found or not place or place.turn.actions_left is None:
        return
    left = place.turn.actions_left
    if actions > left or place.turn.done:
        has = f"has {left} of this turn’s actions left" if left and not place.turn.done else "has used this turn up"
        raise Refusal(f"{character.name} {has}. The GM can grant another action.", span=span)
    if not place.up:
        names = " and ".join(each.character.name for each in found.up)
        raise Refusal(f"It is not {character.name}’s turn: the round waits on {names}.", span=span)
