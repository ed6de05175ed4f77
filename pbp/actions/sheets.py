"""Changes to a character's sheet. Each leaves a version behind."""

import json
from typing import Any

from sqlalchemy import select

from pbp import access, live
from pbp.access import Reader
from pbp.actions.base import moderating, record, writing
from pbp.database import add
from pbp.errors import Refusal
from pbp.models import Character, Scene, SheetVersion, Turn, db
from pbp.models.audience import EVERYONE, Audience, only
from pbp.reading import sheets, unlisted
from pbp.rules import SYSTEMS, Sheet, Step
from pbp.rules.merging import merged

LARGEST_SHEET = 50_000


def keepers(character: Character) -> Audience:
    """Its player and the GMs."""
    return only(filter(None, [character.member_id]))


def _store(reader: Reader, character: Character, sheet: Sheet, scene_id: str | None = None) -> None:
    # Compared as text, because the order of a sheet's entries counts.
    if json.dumps(sheet) == json.dumps(character.sheet):
        return
    condition = SYSTEMS[reader.campaign.rules].condition
    _wake(reader, character, scene_id, condition(sheet) != condition(character.sheet))
    character.sheet, clock = sheet, reader.campaign.clock
    if version := db.session.get(SheetVersion, (character.id, clock)):
        version.sheet = sheet
        db.session.flush()
    else:
        add(SheetVersion(character_id=character.id, clock=clock, member_id=reader.member.id, sheet=sheet))


def _wake(reader: Reader, character: Character, scene_id: str | None, new_condition: bool) -> None:
    """Every scene shows a sheet to those who keep it. A round shows everyone who is, say, unconscious."""
    playing = select(Scene.id).where(Scene.campaign_id == reader.campaign.id, ~Scene.closed)
    fighting = playing.join(Turn, Turn.round_id == Scene.round_id).where(Turn.character_id == character.id)
    for each in [scene_id] if scene_id else db.session.scalars(playing).all():
        live.announce(reader, each, audience=keepers(character))
    for each in db.session.scalars(fighting).all() if new_condition else ():
        live.announce(reader, each)


def write(reader: Reader, character: Character, fields: Sheet) -> None:
    """Within a transaction, replaces these fields of the sheet and keeps the rest."""
    system, options = SYSTEMS[reader.campaign.rules], reader.campaign.options
    sheet = system.check_sheet(character.sheet | fields, character.name, options, character.sheet)
    if (size := len(json.dumps(sheet, ensure_ascii=False))) > LARGEST_SHEET:
        raise Refusal(f"That makes the sheet {size:,} characters, and the limit is {LARGEST_SHEET:,}.", field="sheet")
    _store(reader, character, sheet)


def adjust(reader: Reader, character: Character, counter: str, delta: int, scene_id: str | None = None) -> int:
    """Within a transaction, moves a counter as far as its bounds allow, and returns how far. Checks no access.

    A post names its scene, and wakes no other, so that its cost does not grow with the campaign.
    """
    system, was = SYSTEMS[reader.campaign.rules], character.sheet or sheets.whole(reader, character)
    sheet = system.adjusted(was, counter, delta)
    _store(reader, character, sheet, scene_id)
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
        audience = unlisted.character_audience(character) if character else EVERYONE
        record(reader, f"gave {character.name if character else 'the party'} a rest", audience=audience)
