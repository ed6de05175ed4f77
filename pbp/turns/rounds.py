"""Rolling initiative, ending turns and arranging rounds.

Each command takes `seen`, the id of the round that the caller's page showed, and refuses if that round is over.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from pbp import access, live
from pbp.access import Reader
from pbp.characters import sheets
from pbp.characters.queries import chosen_characters
from pbp.db.session import add
from pbp.effects import outbox
from pbp.effects.log import record
from pbp.errors import Conflict, Missing, Refusal
from pbp.locking import moderating, writing
from pbp.models import Round, Scene, db
from pbp.posts.commands import submit_post
from pbp.posts.writing.submission import Nonce, Submission
from pbp.rules import rules_for
from pbp.turns.initiative import InitiativeRequest
from pbp.turns.order import ORDERS, Participant, TurnOrder, current_order, new_turn, save_order


def roll_initiative(
    reader: Reader, scene: Scene, nonce: Nonce, characters: Sequence[str] | None = None, order: str = "strict"
) -> str:
    """Starts the first round, or adds characters to the one being played. Gives the id of the post with the rolls."""
    system = rules_for(reader.campaign)
    joining = chosen_characters(reader, scene, characters)
    if order not in ORDERS:
        raise Refusal(f"The order must be one of {', '.join(ORDERS)}.", field="order")
    tokens = [f"[[{system.initiative(sheets.context(reader, character))}]]" for character in joining]
    submission = Submission(
        "\n".join(["Initiative!", *tokens]),
        rolling=tuple(character.id for character in joining),
        card=InitiativeRequest(order),
    )
    return submit_post(reader, scene, submission, nonce)


def end_turn(reader: Reader, scene: Scene, character_id: str, seen: str | None = None) -> None:
    """Ends a character's turn. A GM may skip anybody's."""
    with writing(reader):
        access.ensure_may_write(reader, scene)
        order = current_order(scene, seen)
        participant = _find(order, character_id)
        access.ensure_plays(reader, participant.character)
        if participant.turn.done or not (participant.up or reader.is_gm):
            raise Conflict(f"It is not {participant.character.name}’s turn.")
        close_turn(reader, scene, order, participant)
        outbox.queue_news(reader, waits=True)


def close_turn(reader: Reader, scene: Scene, order: TurnOrder, participant: Participant, reason: str = "") -> None:
    """Marks a turn as done, within the caller's transaction. The last one begins the next round."""
    participant.turn.done = True
    if participant.character.member_id not in (None, reader.member.id):
        record(reader, f"skipped {participant.character.name}’s turn", reason, scene)
    if not order.waiting:
        _begin_next_round(reader, scene, order)
    live.announce(reader, scene.id)


def next_round(reader: Reader, scene: Scene, seen: str | None = None) -> None:
    """Begins the next round, whoever has yet to act."""
    with _arranging(reader, scene, seen) as order:
        _begin_next_round(reader, scene, order)


def finish_rounds(reader: Reader, scene: Scene, seen: str | None = None) -> None:
    """Stops playing a scene in rounds."""
    with _arranging(reader, scene, seen):
        scene.round_id = None


def set_order(reader: Reader, scene: Scene, seen: str | None = None, *, order: str) -> None:
    """Changes how strictly a round's turns are taken."""
    with _arranging(reader, scene, seen) as current:
        current.round.order = order


def grant_action(reader: Reader, scene: Scene, character_id: str, seen: str | None = None) -> None:
    """Gives a character one more action, which also gives back a turn that had ended."""
    with _arranging(reader, scene, seen) as order:
        participant = _find(order, character_id)
        if participant.turn.actions_left is not None:
            participant.turn.actions_left += 1
        participant.turn.done = False
        record(reader, f"granted {participant.character.name} another action", about=scene)


def move_turn(reader: Reader, scene: Scene, character_id: str, seen: str | None = None, *, by: int) -> None:
    """Moves a character later in the order, or earlier if `by` is negative."""
    with _arranging(reader, scene, seen) as order:
        turns = [participant.turn for participant in order.participants]
        turn = _find(order, character_id).turn
        index = max(0, turns.index(turn) + by)
        turns.remove(turn)
        turns.insert(index, turn)
        save_order(turns)


def remove(reader: Reader, scene: Scene, character_id: str, seen: str | None = None) -> None:
    """Takes a character out of the round."""
    with _arranging(reader, scene, seen) as order:
        participant = _find(order, character_id)
        order.participants.remove(participant)
        db.session.delete(participant.turn)
        if not order.participants:
            scene.round_id = None
        elif not order.waiting:
            _begin_next_round(reader, scene, order)


@contextmanager
def _arranging(reader: Reader, scene: Scene, seen: str | None) -> Iterator[TurnOrder]:
    """Opens a GM's transaction on a scene's round, and tells open pages afterwards."""
    with moderating(reader):
        yield current_order(scene, seen)
        live.announce(reader, scene.id)


def _find(order: TurnOrder, character_id: str) -> Participant:
    participant = order.of(character_id)
    if participant is None:
        raise Missing("That character is not in this round.")
    return participant


def _begin_next_round(reader: Reader, scene: Scene, order: TurnOrder) -> None:
    system = rules_for(reader.campaign)
    following = add(Round(scene_id=scene.id, number=order.round.number + 1, order=order.round.order))
    turns = []
    unconscious = []
    for participant in order.participants:
        if participant.character.retired:
            continue
        turn = new_turn(reader, following, participant.character, participant.turn.initiative)
        turns.append(turn)
        if system.condition(participant.character.sheet):
            unconscious.append(turn)
    # Nobody waits on the unconscious, unless that would leave nobody to act.
    if len(unconscious) < len(turns):
        for turn in unconscious:
            turn.done = True
            if turn.actions_left is not None:
                turn.actions_left = 0
    save_order(turns)
    scene.round_id = following.id if turns else None


# What can be done to one turn, and to the round, by the names that the pages and the API use.
TURN_ACTIONS: dict[str, Callable[..., None]] = {
    "end": end_turn,
    "grant": grant_action,
    "earlier": partial(move_turn, by=-1),
    "later": partial(move_turn, by=1),
    "remove": remove,
}
ROUND_ACTIONS: dict[str, Callable[..., None]] = {
    "next": next_round,
    "finish": finish_rounds,
    **{order: partial(set_order, order=order) for order in ORDERS},
}
