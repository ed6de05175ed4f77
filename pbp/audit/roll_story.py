"""The story of one roll: the words that it fell under, what came of it, and its proof."""

import json
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from pbp.access import Reader, in_audience
from pbp.audit import filters
from pbp.audit.provenance import Provenance, provenance
from pbp.db.session import fetch
from pbp.ledger import rolls
from pbp.ledger.rolls import RollSummary
from pbp.models import Entry, LogLine, Member, Roll, db
from pbp.models.base import Json
from pbp.models.kinds import Secrecy
from pbp.models.ledger import NOT_A_ROLL
from pbp.posts import history
from pbp.proof import by_hand

NEIGHBOURS = 3
RULINGS = {"amended a roll": "Amended", "voided a roll": "Voided", "revealed a roll": "Revealed"}


@dataclass(frozen=True)
class RollEvent:
    at: datetime
    deed: str
    by: str
    reason: str


@dataclass
class RollStory:
    entry: Json
    statement: str
    commands: str
    by_admin: bool
    # The post as it was first written with this roll, if the reader may see that version.
    words: str | None
    reworded: bool
    events: list[RollEvent]
    sheet: Provenance | None
    # The same member's rolls, oldest first, with this one among them.
    around: list[RollSummary]


def story(reader: Reader, line: RollSummary) -> RollStory:
    roll, entry = line.roll, rolls.entry(line.roll)
    statement = rolls.statement(roll, entry)
    versions = history.versions(reader, line.post) if line.post else []
    place = next((place for place, version in enumerate(versions) if roll.seq in version.rolled), None)
    edits = [] if place is None else versions[place + 1 :]
    events = [
        *_rulings(reader, roll),
        *(RollEvent(each.created_at, "Its post was edited", each.editor, "") for each in edits),
    ]
    same = [Roll.member_id == roll.member_id]
    return RollStory(
        entry=entry,
        statement=statement.message().decode(),
        commands=by_hand.script(statement, _key(roll), entry["signature"], (sides for sides, _ in entry["draws"])),
        by_admin=rolls.rolled_by_admin(roll),
        words=history.html(reader, line.post, versions[place]) if line.post and place is not None else None,
        reworded=bool(edits),
        events=sorted(events, key=lambda event: event.at),
        sheet=provenance(reader, roll),
        around=[
            *filters.nearest(reader, same, NEIGHBOURS, before=roll.seq)[::-1],
            line,
            *filters.nearest(reader, same, NEIGHBOURS, after=roll.seq),
        ],
    )


def _rulings(reader: Reader, roll: Roll) -> list[RollEvent]:
    if not (roll.amended or roll.voided or roll.secrecy == Secrecy.REVEALED):
        return []
    logged = (
        select(LogLine.created_at, LogLine.act, Member.name, LogLine.reason)
        .join(Member, Member.id == LogLine.member_id)
        .where(LogLine.campaign_id == roll.campaign_id, LogLine.roll == roll.seq, LogLine.act.in_(RULINGS))
        .where(in_audience(LogLine.audience))
    )
    return [RollEvent(at, RULINGS[act], by, reason) for at, act, by, reason in fetch(logged, reader.bound())]


def _key(roll: Roll) -> str:
    """From the ledger, because a campaign that was imported has no private half of its earlier keys."""
    keys = select(Entry.body).where(Entry.campaign_id == roll.campaign_id, NOT_A_ROLL, Entry.roll.is_(None))
    body = db.session.scalars(keys.where(Entry.seq < roll.seq).order_by(Entry.seq.desc()).limit(1)).one()
    return str(json.loads(body)["public_key"])
