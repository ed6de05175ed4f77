"""Storing a changed sheet, with a version for its history. All run in the caller's transaction."""

import json

from sqlalchemy import select

from pbp import live
from pbp.access import Reader
from pbp.characters import sheets
from pbp.db.session import add
from pbp.errors import Refusal
from pbp.models import Character, Scene, SheetVersion, Turn, db
from pbp.models.audience import Audience, only
from pbp.rules import Sheet, rules_for

LARGEST_SHEET = 50_000


def keepers(character: Character) -> Audience:
    """Its player and the GMs."""
    return only(filter(None, [character.member_id]))


def store_sheet(reader: Reader, character: Character, sheet: Sheet, scene_id: str | None = None) -> None:
    # Compared as text, because the order of a sheet's entries counts.
    if json.dumps(sheet) == json.dumps(character.sheet):
        return
    condition = rules_for(reader.campaign).condition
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


def write_fields(reader: Reader, character: Character, fields: Sheet) -> None:
    """Within a transaction, replaces these fields of the sheet and keeps the rest."""
    system, options = rules_for(reader.campaign), reader.campaign.options
    sheet = system.check_sheet(character.sheet | fields, character.name, options, character.sheet)
    if (size := len(json.dumps(sheet, ensure_ascii=False))) > LARGEST_SHEET:
        raise Refusal(f"That makes the sheet {size:,} characters, and the limit is {LARGEST_SHEET:,}.", field="sheet")
    store_sheet(reader, character, sheet)


def adjust_counter(reader: Reader, character: Character, counter: str, delta: int, scene_id: str | None = None) -> int:
    """Within a transaction, moves a counter as far as its bounds allow, and returns how far. Checks no access.

    A post names its scene, and wakes no other, so that its cost does not grow with the campaign.
    """
    system, was = rules_for(reader.campaign), character.sheet or sheets.whole(reader, character)
    sheet = system.adjusted(was, counter, delta)
    store_sheet(reader, character, sheet, scene_id)
    return sum(each.current for each in system.counters(sheet)) - sum(each.current for each in system.counters(was))
