"""Initiative, turns and rounds."""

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
from pbp.models import Character, Post, Roll, Round, Scene, Turn, db
from pbp.posts.commands import submit_post
from pbp.posts.writing.submission import Nonce, Submission
from pbp.rules import rules_for
from pbp.turns.order import ORDERS, Participant, TurnOrder, current_order, turn_order


def roll_initiative(
    reader: Reader, scene: Scene, nonce: Nonce, characters: Sequence[str] | None = None, order: str = "strict"
) -> str:
    """Starts the first round, or adds characters to the one being played. Returns the id of the post with the rolls."""
    system, joining = rules_for(reader.campaign), chosen_characters(reader, scene, characters)
    if order not in ORDERS:
        raise Refusal(f"The order must be one of {', '.join(ORDERS)}.", field="order")

    def ensure_new() -> None:
        standing = turn_order(scene)
        for each in joining:
            if standing and standing.of(each.id):
                raise Conflict(f"{each.name} is in the round already.")

    def seat(_post: Post, rolls: Sequence[Roll]) -> None:
        standing = turn_order(scene) or TurnOrder(add(Round(scene_id=scene.id, number=1, order=order)), [])
        scene.round_id = standing.round.id
        turns, totals = [place.turn for place in standing.places], {roll.character_id: roll.total for roll in rolls}
        for each in joining:
            total = totals[each.id]
            # Behind all who rolled as high, and so leaving the GM's own reordering alone.
            place = next((n for n, turn in enumerate(turns) if (turn.initiative or 0) < total), len(turns))
            turns.insert(place, _fresh_turn(reader, standing.round, each, total))
        _number(turns)
        live.announce(reader, scene.id)

    tokens = (f"[[{system.initiative(sheets.context(reader, each))}]]" for each in joining)
    submission = Submission("\n".join(["Initiative!", *tokens]), rolling=tuple(each.id for each in joining))
    return submit_post(reader, scene, submission, nonce, check=ensure_new, then=seat)


def end_turn(reader: Reader, scene: Scene, character_id: str, seen: str | None = None) -> None:
    """A GM may skip anybody's turn. The last one begins the next round."""
    with writing(reader):
        access.ensure_may_write(reader, scene)
        standing = current_order(scene, seen)
        place = _place(standing, character_id)
        access.ensure_plays(reader, place.character)
        if place.turn.done or not (place.up or reader.is_gm):
            raise Conflict(f"It is not {place.character.name}’s turn.")
        close_turn(reader, scene, standing, place)
        outbox.queue_news(reader, waits=True)


def close_turn(reader: Reader, scene: Scene, standing: TurnOrder, place: Participant, reason: str = "") -> None:
    """Within the caller's transaction."""
    place.turn.done = True
    if place.character.member_id not in (None, reader.member.id):
        record(reader, f"skipped {place.character.name}’s turn", reason, scene)
    if not standing.waiting:
        _advance(reader, scene, standing)
    live.announce(reader, scene.id)


def next_round(reader: Reader, scene: Scene, seen: str | None = None) -> None:
    with _arranging(reader, scene, seen) as standing:
        _advance(reader, scene, standing)


def finish(reader: Reader, scene: Scene, seen: str | None = None) -> None:
    with _arranging(reader, scene, seen):
        scene.round_id = None


def set_order(reader: Reader, scene: Scene, seen: str | None = None, *, order: str) -> None:
    with _arranging(reader, scene, seen) as standing:
        standing.round.order = order


def grant(reader: Reader, scene: Scene, character_id: str, seen: str | None = None) -> None:
    """One more action, which also gives back a turn that had ended."""
    with _arranging(reader, scene, seen) as standing:
        place = _place(standing, character_id)
        if place.turn.actions_left is not None:
            place.turn.actions_left += 1
        place.turn.done = False
        record(reader, f"granted {place.character.name} another action", about=scene)


def shift(reader: Reader, scene: Scene, character_id: str, seen: str | None = None, *, by: int) -> None:
    with _arranging(reader, scene, seen) as standing:
        turns, turn = [place.turn for place in standing.places], _place(standing, character_id).turn
        place = max(0, turns.index(turn) + by)
        turns.remove(turn)
        turns.insert(place, turn)
        _number(turns)


def remove(reader: Reader, scene: Scene, character_id: str, seen: str | None = None) -> None:
    with _arranging(reader, scene, seen) as standing:
        place = _place(standing, character_id)
        standing.places.remove(place)
        db.session.delete(place.turn)
        if not standing.places:
            scene.round_id = None
        elif not standing.waiting:
            _advance(reader, scene, standing)


@contextmanager
def _arranging(reader: Reader, scene: Scene, seen: str | None) -> Iterator[TurnOrder]:
    with moderating(reader):
        yield current_order(scene, seen)
        live.announce(reader, scene.id)


def _place(standing: TurnOrder, character_id: str) -> Participant:
    if place := standing.of(character_id):
        return place
    raise Missing("That character is not in this round.")


def _fresh_turn(reader: Reader, played: Round, character: Character, initiative: int | None) -> Turn:
    actions = rules_for(reader.campaign).actions_per_turn(character.sheet)
    return Turn(round_id=played.id, character_id=character.id, initiative=initiative, actions_left=actions)


def _number(turns: Sequence[Turn]) -> None:
    for place, turn in enumerate(turns):
        turn.position = place
    db.session.add_all(turns)


def _advance(reader: Reader, scene: Scene, standing: TurnOrder) -> None:
    following = add(Round(scene_id=scene.id, number=standing.round.number + 1, order=standing.round.order))
    staying = [place for place in standing.places if not place.character.retired]
    turns = [_fresh_turn(reader, following, place.character, place.turn.initiative) for place in staying]
    # Nobody waits on the unconscious, unless that would leave nobody to act.
    condition = rules_for(reader.campaign).condition
    out = [turn for turn, place in zip(turns, staying, strict=True) if condition(place.character.sheet)]
    for turn in out if len(out) < len(turns) else ():
        turn.done, turn.actions_left = True, turn.actions_left and 0
    _number(turns)
    scene.round_id = following.id if staying else None


# What can be done to one turn, and to the round, by the names that the pages and the API use.
TURN_ACTIONS: dict[str, Callable[..., None]] = {
    "end": end_turn,
    "grant": grant,
    "earlier": partial(shift, by=-1),
    "later": partial(shift, by=1),
    "remove": remove,
}
ROUND_ACTIONS: dict[str, Callable[..., None]] = {
    "next": next_round,
    "finish": finish,
    **{order: partial(set_order, order=order) for order in ORDERS},
}
