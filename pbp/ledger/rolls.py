"""The rolls that a reader may see, and the entry behind one."""

import json
from dataclasses import dataclass

from sqlalchemy import Select, and_, bindparam, literal_column, select

from pbp import proof
from pbp.access import ROLL_VISIBLE, Reader, scene_audience, visible
from pbp.models import Entry, Member, Post, Roll, User, db
from pbp.models.audience import EVERYONE, both
from pbp.models.base import Json

# An attack that awaits its defence is shown to nobody: a GM may be the one who defends.
SHOWN = and_(ROLL_VISIBLE, Roll.secrecy.is_distinct_from(literal_column("'opposed'")))

LINES: Select[Roll, str, Post] = (
    select(Roll, Member.name, Post)
    .join(Member, Member.id == Roll.member_id)
    .outerjoin(Post, and_(Post.id == Roll.post_id, visible(Post)))
    .where(Roll.campaign_id == bindparam("campaign"))
)


@dataclass
class RollSummary:
    roll: Roll
    roller: str
    # None when the roll is open to the reader and its post is not.
    post: Post | None


def line(reader: Reader, roll: Roll) -> RollSummary:
    return RollSummary(*db.session.execute(LINES.where(Roll.seq == roll.seq), reader.bound()).one())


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
