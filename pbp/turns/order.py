"""A round's order of turns, and whose turn it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import bindparam, select

from pbp.access import Reader
from pbp.errors import Conflict, Refusal
from pbp.models import Character, Round, Scene, Turn, db
from pbp.rules import rules_for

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
    """A character in a round."""

    turn: Turn
    character: Character
    # Whether it may act now.
    up: bool = False


@dataclass
class TurnOrder:
    """A round, with its characters in order."""

    round: Round
    participants: list[Participant]

    def of(self, character_id: str) -> Participant | None:
        """Gives a character's part in the round, if it has one."""
        return next(
            (participant for participant in self.participants if participant.character.id == character_id), None
        )

    @property
    def up(self) -> list[Participant]:
        """Those who may act now."""
        return [participant for participant in self.participants if participant.up]

    @property
    def waiting(self) -> list[Participant]:
        """Those whose turns have not ended."""
        return [participant for participant in self.participants if not participant.turn.done]


def turn_order(scene: Scene) -> TurnOrder | None:
    """Gives the round that is being played in a scene, if any is."""
    if not scene.round_id:
        return None
    rows = db.session.execute(_TURNS, {"round": scene.round_id}).all()
    if not rows:
        return None
    order = TurnOrder(rows[0].Round, [Participant(row.Turn, row.Character) for row in rows])
    for _, block in groupby(order.participants, lambda participant: _block_of(order.round, participant.character)):
        waiting = [participant for participant in block if not participant.turn.done]
        for participant in waiting:
            participant.up = True
        if waiting:
            break
    return order


def _block_of(played: Round, character: Character) -> object:
    """Gives what neighbours in the order share when they may act in any order."""
    if played.order == "strict":
        return character.id
    if played.order == "blocks":
        return character.member_id is None
    return None


def current_order(scene: Scene, seen: str | None = None) -> TurnOrder:
    """Gives the round that is being played. Refuses if there is none, or it is not the one that was `seen`."""
    order = turn_order(scene)
    if order is None:
        raise Conflict("No round is being played in this scene.")
    if seen and seen != order.round.id:
        raise Conflict(f"The scene has moved on to round {order.round.number}.")
    return order


def ensure_may_act(scene: Scene, character: Character, actions: int, span: tuple[int, int]) -> None:
    """Refuses actions that a character takes out of turn, or does not have left."""
    order = turn_order(scene)
    participant = order.of(character.id) if order else None
    if not order or not participant or participant.turn.actions_left is None:
        return
    left = 0 if participant.turn.done else participant.turn.actions_left
    if actions > left:
        has = f"has {left} of this turn’s actions left" if left else "has used this turn up"
        raise Refusal(f"{character.name} {has}. The GM can grant another action.", span=span)
    if not participant.up:
        names = " and ".join(each.character.name for each in order.up)
        raise Refusal(f"It is not {character.name}’s turn: the round waits on {names}.", span=span)


def new_turn(reader: Reader, played: Round, character: Character, initiative: int | None) -> Turn:
    """Gives a character an unused turn, which is not in the order yet."""
    actions = rules_for(reader.campaign).actions_per_turn(character.sheet)
    return Turn(round_id=played.id, character_id=character.id, initiative=initiative, actions_left=actions)


def save_order(turns: Sequence[Turn]) -> None:
    """Stores a round's turns in this order, within the caller's transaction."""
    for position, turn in enumerate(turns):
        turn.position = position
    db.session.add_all(turns)
