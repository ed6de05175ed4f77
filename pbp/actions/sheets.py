"""Changes to a character's sheet. Each leaves a version behind."""

import json
from typing import Any

from sqlalchemy import select

from pbp import access
from pbp.access import Reader
from pbp.actions.base import moderating, record, writing
from pbp.database import add
from pbp.errors import Refusal
from pbp.models import Character, SheetVersion, db
from pbp.models.audience import EVERYONE, GMS
from pbp.reading import sheets
from pbp.rules import SYSTEMS, Sheet, Step
from pbp.rules.merging import merged

LARGEST_SHEET = 50_000


def _store(reader: Reader, character: Character, sheet: Sheet) -> None:
    # Compared as text, because the order of a sheet's entries counts.
    if json.dumps(sheet) == json.dumps(character.sheet):
        return
    character.sheet = sheet
    if version := db.session.get(SheetVersion, (character.id, reader.campaign.clock)):
        version.sheet = sheet
        db.session.flush()
    else:
        add(
            SheetVersion(
                character_id=character.id, clock=reader.campaign.clock, member_id=reader.member.id, sheet=sheet
            )
        )


def write(reader: Reader, character: Character, fields: Sheet) -> None:
    """Within a transaction, replaces these fields of the sheet and keeps the rest."""
    system, options = SYSTEMS[reader.campaign.rules], reader.campaign.options
    sheet = system.check_sheet(character.sheet | fields, character.name, options, character.sheet)
    if (size := len(json.dumps(sheet, ensure_ascii=False))) > LARGEST_SHEET:
        raise Refusal(f"That makes the sheet {size:,} characters, and the limit is {LARGEST_SHEET:,}.", field="sheet")
    _store(reader, character, sheet)


def adjust(reader: Reader, character: Character, counter: str, delta: int) -> int:
    """Within a transaction, moves a counter as far as its bounds allow, and returns how far. Checks no access."""
    system, was = SYSTEMS[reader.campaign.rules], character.sheet or sheets.whole(reader, character)
    sheet = system.adjusted(was, counter, delta)
    _store(reader, character, sheet)
    return sum(each.current for each in system.counters(sheet)) - sum(each.current for each in system.counters(was))


def save_step(reader: Reader, character: Character, step: Step, typed: dict[str, Any], version: int) -> None:
    """`version` is that of the sheet that the form showed."""
    with writing(reader):
        access.ensure_plays(reader, character)
        given = step.check(typed)
        now = sheets.whole(reader, character)
        opened = sheets.whole(reader, character, sheets.at_version(character, version) or None)
        sheet = now | {name: merged(opened[name], value, now[name]) for name, value in given.items()}
        write(reader, character, SYSTEMS[reader.campaign.rules].followed(now, sheet, character.name))


def count(reader: Reader, character: Character, counter: str, delta: int) -> None:
    with writing(reader):
        access.ensure_plays(reader, character)
        adjust(reader, character, counter, delta)


def rest(reader: Reader, character: Character | None = None) -> None:
    """With no character, every player character rests."""
    with moderating(reader):
        party = select(Character).where(
            Character.campaign_id == reader.campaign.id, Character.member_id.is_not(None), ~Character.retired
        )
        for each in [character] if character else db.session.scalars(party).all():
            _store(reader, each, SYSTEMS[reader.campaign.rules].rested(each.sheet))
        audience = GMS if character and not character.member_id else EVERYONE
        record(reader, f"gave {character.name if character else 'the party'} a rest", audience=audience)
