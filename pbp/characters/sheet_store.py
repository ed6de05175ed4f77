"""Storing a changed sheet, with a version for its history. Everything here runs in the caller's transaction."""

import json

from sqlalchemy import select

from pbp import live
from pbp.access import Reader
from pbp.characters import sheets
from pbp.db.session import add
from pbp.errors import Refusal
from pbp.models import Character, Scene, SheetVersion, Turn, db
from pbp.models.audience import GMS, Audience, only
from pbp.rules import Sheet, rules_for

MAX_SHEET_LENGTH = 50_000


def editors_audience(character: Character) -> Audience:
    """Returns the audience that may change a character's sheet: its player and the GMs."""
    return only([character.member_id]) if character.member_id else GMS


def store_sheet(reader: Reader, character: Character, sheet: Sheet, scene_id: str | None = None) -> None:
    """Saves a sheet that differs from the character's, with one version for each tick of the campaign's clock."""
    # Compared as text, because the order of a sheet's entries counts.
    if json.dumps(sheet) == json.dumps(character.sheet):
        return
    condition = rules_for(reader.campaign).condition
    _announce(reader, character, scene_id, condition_changed=condition(sheet) != condition(character.sheet))
    character.sheet = sheet
    clock = reader.campaign.clock
    if version := db.session.get(SheetVersion, (character.id, clock)):
        version.sheet = sheet
        db.session.flush()
    else:
        add(SheetVersion(character_id=character.id, clock=clock, member_id=reader.member.id, sheet=sheet))


def _announce(reader: Reader, character: Character, scene_id: str | None, condition_changed: bool) -> None:
    """Wakes the open pages that show the sheet, in one scene or in all.

    Every scene shows it to its player and the GMs. A round shows everyone a condition, such as unconscious.
    """
    open_scenes = select(Scene.id).where(Scene.campaign_id == reader.campaign.id, ~Scene.closed)
    scene_ids = [scene_id] if scene_id else db.session.scalars(open_scenes).all()
    for each in scene_ids:
        live.announce(reader, each, audience=editors_audience(character))
    if condition_changed:
        in_round = open_scenes.join(Turn, Turn.round_id == Scene.round_id).where(Turn.character_id == character.id)
        for each in db.session.scalars(in_round).all():
            live.announce(reader, each)


def write_fields(reader: Reader, character: Character, fields: Sheet) -> None:
    """Checks and saves these fields of a sheet, and keeps the rest."""
    system = rules_for(reader.campaign)
    sheet = system.check_sheet(character.sheet | fields, character.name, reader.campaign.options, character.sheet)
    length = len(json.dumps(sheet, ensure_ascii=False))
    if length > MAX_SHEET_LENGTH:
        message = f"That makes the sheet {length:,} characters, and the limit is {MAX_SHEET_LENGTH:,}."
        raise Refusal(message, field="sheet")
    store_sheet(reader, character, sheet)


def adjust_counter(reader: Reader, character: Character, counter: str, delta: int, scene_id: str | None = None) -> int:
    """Moves a counter as far as its bounds allow, and returns how far. Checks no access.

    A post names its scene, and wakes no other, so that its cost does not grow with the campaign.
    """
    system = rules_for(reader.campaign)
    old = character.sheet or sheets.complete_sheet(reader, character)
    new = system.adjusted(old, counter, delta)
    store_sheet(reader, character, new, scene_id)
    old_total = sum(each.current for each in system.counters(old))
    new_total = sum(each.current for each in system.counters(new))
    return new_total - old_total
