"""When the sheet behind a roll last changed in a way that bears on that roll."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import select

from pbp.access import Reader
from pbp.characters import sheets
from pbp.db.session import AnyRow, fetch
from pbp.errors import Refusal
from pbp.models import Character, Member, Revision, Roll, SheetVersion, db
from pbp.rules import Sheet, rules_for

# Each version costs a reading of the token, and every hit point lost makes one.
MAX_VERSIONS = 150


@dataclass(frozen=True)
class SheetShift:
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
    before: SheetShift | None = None
    after: SheetShift | None = None


def provenance(reader: Reader, roll: Roll) -> Provenance | None:
    """None for a roll that took nothing from a sheet."""
    first = roll.results[0]
    character = db.session.get(Character, roll.character_id) if roll.character_id else None
    if character is None:
        return None
    read = _reading(reader, character, first["token"])
    # A saved roll or a target can come from the sheet and leave no part to say so.
    rolled = _numbers(first["expression"], first["target"] and first["target"]["number"])
    if "parts" not in first and rolled in read({}):
        return None
    if not (sheets.sees(reader, character) and (character.member_id or reader.is_gm)):
        return Provenance(roll.speaker, closed=True)

    def shift(change: AnyRow, otherwise: Sequence[str]) -> SheetShift:
        return SheetShift(
            change.created_at, change.name, ", ".join(otherwise) if sheets.keeps(reader, character) else None
        )

    earlier, later = _versions(character, db.session.get_one(Revision, roll.revision_id).clock)
    found = Provenance(character.name, since=earlier[0].created_at if earlier else None)
    then = read(earlier[0].sheet if earlier else {})
    if not then:
        # The token can no longer be read, so any change to the sheet may have mattered.
        return found
    if rolled not in then:
        # It came from another sheet, whose character has been merged into this one.
        return None
    same = earlier[:1]
    for version in earlier[1:]:
        if (numbers := read(version.sheet)) == then:
            same, found.since = [version], version.created_at
        elif numbers:
            found.before = shift(same[0], numbers)
            break
    found.after = next((shift(each, now) for each in later if (now := read(each.sheet)) and now != then), None)
    return found


def _numbers(expression: str, target: int | None) -> str:
    return expression if target is None else f"{expression} vs {target}"


def _reading(reader: Reader, character: Character, token: str) -> Callable[[Sheet], list[str]]:
    """What the token rolls with a given sheet. Nothing if that sheet refuses it, as for want of mana."""
    context, system = sheets.context(reader, character), rules_for(reader.campaign)

    def read(sheet: Sheet) -> list[str]:
        try:
            attempts = system.interpret(token, replace(context, actor=replace(context.actor, sheet=sheet)))
        except Refusal:
            return []
        rolls = [attempt.roll for attempt in attempts if attempt.roll]
        return list(
            dict.fromkeys(_numbers(each.expression, each.target.number if each.target else None) for each in rolls)
        )

    return read


def _versions(character: Character, clock: int) -> tuple[Sequence[AnyRow], Sequence[AnyRow]]:
    """Those before that tick and those after it, the nearest first."""
    versions = (
        select(SheetVersion.sheet, SheetVersion.created_at, Member.name)
        .join(Member, Member.id == SheetVersion.member_id)
        .where(SheetVersion.character_id == character.id)
        .limit(MAX_VERSIONS)
    )
    return (
        fetch(versions.where(SheetVersion.clock < clock).order_by(SheetVersion.clock.desc())),
        fetch(versions.where(SheetVersion.clock >= clock).order_by(SheetVersion.clock)),
    )
