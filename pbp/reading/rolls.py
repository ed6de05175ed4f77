"""The roll list, and the story of one roll."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, and_, bindparam, select

from pbp import proof
from pbp.access import ROLL_VISIBLE, Reader, scene_audience, visible
from pbp.models import Entry, Member, Post, Roll, User, db
from pbp.models.audience import EVERYONE, both
from pbp.models.base import Json
from pbp.reading import ledger

PAGE = 50

_ROLLS: Select[Roll, str, Post] = (
    select(Roll, Member.name, Post)
    .join(Member, Member.id == Roll.member_id)
    .outerjoin(Post, and_(Post.id == Roll.post_id, visible(Post)))
    .where(Roll.campaign_id == bindparam("campaign"), ROLL_VISIBLE)
)


@dataclass
class RollLine:
    roll: Roll
    roller: str
    # None when the roll is open to the reader and its post is not.
    post: Post | None


@dataclass
class RollList:
    lines: Sequence[RollLine]
    older: int | None
    entries: int


def page(reader: Reader, before: int | None = None) -> RollList:
    newest = _ROLLS.where(Roll.seq < before) if before else _ROLLS
    rows = db.session.execute(newest.order_by(Roll.seq.desc()).limit(PAGE + 1), reader.bound()).all()
    lines = [RollLine(*row) for row in rows[:PAGE]]
    return RollList(lines, lines[-1].roll.seq if len(rows) > PAGE else None, ledger.tip(reader.campaign.id)[0])


def line(reader: Reader, roll: Roll) -> RollLine:
    return RollLine(*db.session.execute(_ROLLS.where(Roll.seq == roll.seq), reader.bound()).one())


def entry(roll: Roll) -> Json:
    body: Json = json.loads(db.session.get_one(Entry, (roll.campaign_id, roll.seq)).body)
    return body


def statement(roll: Roll, body: Json) -> proof.Statement:
    return proof.Statement(roll.campaign_id, body["member"], body["nonce"], body["index"], body["expression"])


def is_sealed(roll: Roll, post: Post) -> bool:
    """Whether somebody in the scene where the post now stands cannot see the roll."""
    here = scene_audience(post.scene_id, post.position)
    return roll.audience != EVERYONE or both(here, scene_audience(roll.scene_id, roll.position)) != here


def rolled_by_admin(roll: Roll) -> bool:
    return bool(db.session.scalar(select(User.is_admin).join(Member).where(Member.id == roll.member_id)))
