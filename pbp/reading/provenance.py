"""When the sheet behind a roll last changed in a way that bears on that roll."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import select

from pbp.access import Reader
from pbp.database import AnyRow, fetch
from pbp.errors import Refusal
from pbp.models import Character, Member, Revision, Roll, SheetVersion, db
from pbp.reading import sheets
from pbp.rules import SYSTEMS, Attempt

# Each version costs a reading of the token, and every hit point lost makes one.
MOST_VERSIONS = 150


@dataclass(frozen=True)
class Shift:
    """A change to the sheet that makes the roll's token mean something else."""

    at: datetime
    by: str
    # What the token gives on the other side of the change. Only for those who may read the sheet's history.
    otherwise: str | None


@dataclass
class Provenance:
    character: str
    closed: bool = False
    # The sheet has given this roll the same numbers from then on, at least.
    since: datetime | None = None
    before: Shift | None = None
    after: Shift | None = None


def provenance(reader: Reader, roll: Roll) -> Provenance | None:
    """None for a roll that took nothing from a sheet."""
    first = roll.results[0]
    character = db.session.get(Character, roll.character_id) if roll.character_id else None
    if not character or "parts" not in first:
        return None
    if not (sheets.sees(reader, character) and (character.member_id or reader.is_gm)):
        return Provenance(roll.speaker, closed=True)

    clock = db.session.get_one(Revision, roll.revision_id).clock
    versions = (
        select(SheetVersion.sheet, SheetVersion.created_at, Member.name)
        .join(Member, Member.id == SheetVersion.member_id)
        .where(SheetVersion.character_id == character.id)
        .limit(MOST_VERSIONS)
    )
    earlier = fetch(versions.where(SheetVersion.clock < clock).order_by(SheetVersion.clock.desc()))
    later = fetch(versions.where(SheetVersion.clock >= clock).order_by(SheetVersion.clock))
    context, system = sheets.context(reader, character), SYSTEMS[reader.campaign.rules]

    def readings(rows: Sequence[AnyRow]) -> Iterator[tuple[AnyRow, Sequence[Attempt]]]:
        for row in rows:
            try:
                yield (
                    row,
                    system.interpret(first["token"], replace(context, actor=replace(context.actor, sheet=row.sheet))),
                )
            except Refusal:
                # As when that version lacks the mana: it says nothing about the numbers.
                continue

    def numbers(attempts: Sequence[Attempt]) -> str:
        return ", ".join(dict.fromkeys(each.roll.expression if each.roll else "no roll" for each in attempts))

    def shift(row: AnyRow, attempts: Sequence[Attempt]) -> Shift:
        return Shift(row.created_at, row.name, numbers(attempts) if sheets.keeps(reader, character) else None)

    found = Provenance(character.name)
    past = readings(earlier)
    oldest, then = next(past, (None, ()))
    if not earlier or oldest is not earlier[0]:
        # The token no longer reads as it did, so any change to the sheet may have mattered.
        found.since = earlier[0].created_at if earlier else None
        return found
    for row, attempts in past:
        if numbers(attempts) != numbers(then):
            found.before = shift(oldest, attempts)
            break
        oldest = row
    found.since = oldest.created_at
    found.after = next((shift(*each) for each in readings(later) if numbers(each[1]) != numbers(then)), None)
    return found
