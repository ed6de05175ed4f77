"""Counters and actions that posts use up, and getting them back. All within the caller's transaction."""

from collections.abc import Collection, Mapping

from sqlalchemy import select

from pbp import live
from pbp.access import Reader
from pbp.actions import sheets
from pbp.database import add
from pbp.models import Character, Post, Roll, Round, Scene, Spend, Turn, db
from pbp.models.audience import EVERYONE
from pbp.reading import rounds
from pbp.rules import SYSTEMS


def take(
    reader: Reader, post: Post, roll: int | None, character: Character, counter: str, amount: int, damage: bool = False
) -> None:
    """Records only what the counter really loses, since it stops at zero."""
    amount = -sheets.adjust(reader, character, counter, -amount, post.scene_id)
    if amount or damage:
        cost = {"counter": counter, "amount": amount, "is_damage": damage}
        add(Spend(post_id=post.id, roll=roll, character_id=character.id, **cost))


def use_actions(reader: Reader, scene: Scene, post: Post, roll: int | None, character: Character, actions: int) -> None:
    standing = rounds.standing(scene)
    place = standing and standing.of(character.id)
    if not standing or not place or place.turn.actions_left is None:
        return
    place.turn.actions_left -= actions
    # The last turn stays open, so that the round ends only when somebody means it to.
    place.turn.done = place.turn.actions_left == 0 and len(standing.waiting) > 1
    add(Spend(post_id=post.id, roll=roll, character_id=character.id, round_id=standing.round.id, amount=actions))
    live.announce(reader, scene.id, audience=EVERYONE if place.turn.done else sheets.keepers(character))


def undo_posts(reader: Reader, post_ids: Collection[str]) -> None:
    for spend in db.session.scalars(select(Spend).where(Spend.post_id.in_(post_ids))).all():
        _give_back(reader, spend, spend.amount)


def undo_roll(reader: Reader, roll: Roll) -> None:
    for spend in _of(roll):
        _give_back(reader, spend, spend.amount)


def reprice(reader: Reader, roll: Roll, spends: Mapping[str, int]) -> None:
    """Refunds what an amended roll no longer uses."""
    for spend in _of(roll):
        if spend.counter and not spend.is_damage and spend.amount > spends.get(spend.counter, 0):
            _give_back(reader, spend, spend.amount - spends.get(spend.counter, 0))


def _of(roll: Roll) -> list[Spend]:
    return list(db.session.scalars(select(Spend).where(Spend.post_id == roll.post_id, Spend.roll == roll.seq)))


def _give_back(reader: Reader, spend: Spend, amount: int) -> None:
    character = db.session.get_one(Character, spend.character_id)
    if spend.counter:
        # The sheet may have lost the counter since.
        if any(each.name == spend.counter for each in SYSTEMS[reader.campaign.rules].counters(character.sheet)):
            sheets.adjust(reader, character, spend.counter, amount)
    elif (turn := db.session.get(Turn, (spend.round_id, character.id))) and turn.actions_left is not None:
        turn.done = turn.done and turn.actions_left > 0
        turn.actions_left += amount
        live.announce(reader, db.session.get_one(Round, turn.round_id).scene_id)
    spend.amount -= amount
    if not spend.amount:
        db.session.delete(spend)
    db.session.flush()
