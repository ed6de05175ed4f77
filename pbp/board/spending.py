"""Counters and actions that posts use up, and getting them back. All within the caller's transaction."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import func, select

from pbp import live
from pbp.access import Reader
from pbp.characters import sheet_store
from pbp.db.session import add
from pbp.models import Character, Post, Roll, Round, Scene, Spend, Turn, db
from pbp.models.audience import EVERYONE
from pbp.rules import rules_for
from pbp.turns import order
from pbp.turns.order import Participant, TurnOrder


def take(
    reader: Reader, post: Post, roll: int | None, character: Character, counter: str, amount: int, damage: bool = False
) -> None:
    """Takes from a character's counter, and records what it really loses, since it stops at zero."""
    amount = -sheet_store.adjust_counter(reader, character, counter, -amount, post.scene_id)
    if amount or damage:
        add(
            Spend(
                post_id=post.id, roll=roll, character_id=character.id, counter=counter, amount=amount, is_damage=damage
            )
        )


def use_actions(reader: Reader, scene: Scene, post: Post, roll: int | None, character: Character, actions: int) -> None:
    """Uses up some of a character's actions, if it is in a round that counts them."""
    current = order.turn_order(scene)
    participant = current.of(character.id) if current else None
    if not current or not participant or participant.turn.actions_left is None:
        return
    _use(reader, scene, current, participant, actions)
    add(Spend(post_id=post.id, roll=roll, character_id=character.id, round_id=current.round.id, amount=actions))


def _use(reader: Reader, scene: Scene, current: TurnOrder, participant: Participant, actions: int) -> None:
    assert participant.turn.actions_left is not None
    participant.turn.actions_left -= actions
    # The last turn stays open, so that the round ends only when somebody means it to.
    if participant.turn.actions_left == 0 and len(current.waiting) > 1:
        participant.turn.done = True
    live.announce(
        reader,
        scene.id,
        audience=EVERYONE if participant.turn.done else sheet_store.editors_audience(participant.character),
    )


def refund_posts(reader: Reader, post_ids: Collection[str]) -> None:
    """Gives back what struck posts spent, and remembers how much that was."""
    for spend in db.session.scalars(select(Spend).where(Spend.post_id.in_(post_ids))).all():
        spend.refunded += _give_back(reader, spend, spend.amount)


def take_again(reader: Reader, post_ids: Collection[str]) -> None:
    """Takes what striking these posts gave back, as far as there is any left to take."""
    for spend in db.session.scalars(select(Spend).where(Spend.post_id.in_(post_ids), Spend.refunded > 0)).all():
        character = db.session.get_one(Character, spend.character_id)
        if spend.counter is None:
            spend.amount = _use_again(reader, spend)
        elif _has_counter(reader, character, spend.counter):
            spend.amount = -sheet_store.adjust_counter(reader, character, spend.counter, -spend.refunded)
        spend.refunded = 0


def _use_again(reader: Reader, spend: Spend) -> int:
    """Uses up actions that were given back, if their round is still being played. Returns how many."""
    scene = db.session.get_one(Scene, db.session.get_one(Round, spend.round_id).scene_id)
    current = order.turn_order(scene) if scene.round_id == spend.round_id else None
    participant = current.of(spend.character_id) if current else None
    if not current or not participant or not participant.turn.actions_left:
        return 0
    actions = min(spend.refunded, participant.turn.actions_left)
    _use(reader, scene, current, participant, actions)
    return actions


def undo_roll(reader: Reader, roll: Roll) -> None:
    """Gives back for good what a voided roll spent."""
    for spend in _spends_of(roll):
        _give_back(reader, spend, spend.amount)
        db.session.delete(spend)
    db.session.flush()


def reprice(reader: Reader, roll: Roll, spends: Mapping[str, int]) -> None:
    """Refunds what an amended roll no longer uses."""
    for spend in _spends_of(roll):
        if spend.counter is None or spend.is_damage:
            continue
        cost = spends.get(spend.counter, 0)
        spend.refunded = min(spend.refunded, cost)
        if spend.amount > cost:
            _give_back(reader, spend, spend.amount - cost)


def _spends_of(roll: Roll) -> list[Spend]:
    return list(db.session.scalars(select(Spend).where(Spend.post_id == roll.post_id, Spend.roll == roll.seq)))


def _has_counter(reader: Reader, character: Character, name: str) -> bool:
    """Whether a sheet still has a counter that a post spent from."""
    return any(counter.name == name for counter in rules_for(reader.campaign).counters(character.sheet))


def _give_back(reader: Reader, spend: Spend, amount: int) -> int:
    """Gives some of a cost back. Gives how much the character really gained, since a counter stops at its maximum."""
    character = db.session.get_one(Character, spend.character_id)
    spend.amount -= amount
    if not amount:
        return 0
    if spend.counter:
        if not _has_counter(reader, character, spend.counter):
            return 0
        return sheet_store.adjust_counter(reader, character, spend.counter, amount)
    turn = db.session.get(Turn, (spend.round_id, character.id))
    if turn is None or turn.actions_left is None:
        return 0
    if turn.actions_left == 0:
        turn.done = False
    turn.actions_left += amount
    live.announce(reader, db.session.get_one(Round, turn.round_id).scene_id)
    return amount


def describe_spends(post_ids: Collection[str]) -> dict[str, list[str]]:
    """Gives, in words, what striking each of these posts could give back."""
    each = (Spend.post_id, Character.name, Spend.counter)
    costs = select(*each, func.sum(Spend.amount)).join(Character).where(Spend.post_id.in_(post_ids), Spend.amount > 0)
    found = defaultdict(list)
    for post_id, name, counter, amount in db.session.execute(costs.group_by(*each).order_by(*each)):
        actions = "action" if amount == 1 else "actions"
        found[post_id].append(f"{name}: {amount} {counter or actions}")
    return dict(found)
