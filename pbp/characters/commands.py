"""Making, changing and retiring characters, and changing their sheets."""

from typing import Any

from sqlalchemy import func, select

from pbp import access, text
from pbp.access import Reader
from pbp.campaigns import unlisted
from pbp.characters import sheet_store, sheets
from pbp.characters.sheet_store import adjust_counter, store_sheet, write_fields
from pbp.db.session import add
from pbp.effects import cast_changes, outbox
from pbp.effects.log import record
from pbp.errors import Conflict
from pbp.locking import moderating, writing
from pbp.media import pictures
from pbp.models import Character, db
from pbp.models.audience import EVERYONE
from pbp.rules import Sheet, Step, rules_for
from pbp.rules.merging import merged

MAX_CHARACTERS = 1000


def create_character(
    reader: Reader,
    name: str,
    description: str = "",
    sheet: Sheet | None = None,
    portrait: bytes | None = None,
    sheet_open: bool = False,
) -> Character:
    """A GM's new character is a non-player character until it is handed to somebody."""
    access.ensure_player(reader)
    encoded = pictures.encode_portrait(portrait)
    with writing(reader):
        access.ensure_player(reader)
        owner = None if reader.is_gm else reader.member.id
        theirs = select(func.count()).where(Character.campaign_id == reader.campaign.id, Character.member_id == owner)
        if db.session.execute(theirs).scalar_one() >= MAX_CHARACTERS:
            raise Conflict(f"You have {MAX_CHARACTERS:,} characters here, which is the limit.")
        character = add(Character(campaign_id=reader.campaign.id, member_id=owner, name="", sheet_open=sheet_open))
        _fill(reader, character, name, description, sheet or {})
        pictures.set_portrait(character, encoded)
        cast_changes.announce(reader, character)
        return character


def change_character(
    reader: Reader,
    character: Character,
    name: str | None = None,
    description: str | None = None,
    sheet: Sheet | None = None,
    portrait: bytes | None = None,
    clear_portrait: bool = False,
    sheet_open: bool | None = None,
) -> None:
    """Whatever is left out stays as it is, and so do the sheet's fields that are left out."""
    access.ensure_plays(reader, character)
    encoded = pictures.encode_portrait(portrait)
    with writing(reader):
        access.ensure_plays(reader, character)
        if encoded or clear_portrait:
            pictures.set_portrait(character, encoded)
        if sheet_open is not None:
            character.sheet_open = sheet_open
        old_name = character.name
        _fill(reader, character, name, description, sheet)
        if character.name != old_name:
            cast_changes.announce(reader, character)


def retire_character(reader: Reader, character: Character, retired: bool = True) -> None:
    with writing(reader):
        access.ensure_plays(reader, character)
        if character.retired != retired and character.member_id != reader.member.id:
            act = f"{'retired' if retired else 'brought back'} {character.name}"
            record(reader, act, audience=unlisted.character_audience(character))
        character.retired = retired
        cast_changes.announce(reader, character)
        outbox.mark_waits_stale(reader)


def _fill(
    reader: Reader,
    character: Character,
    name: str | None,
    description: str | None,
    sheet: Sheet | None,
) -> None:
    if name is not None:
        character.name = text.line(name, "name", 60, "Give the character a name.")
    if description is not None:
        character.description = text.prose(description, "description", 5000).strip()
    if sheet is not None:
        sheet_store.write_fields(reader, character, sheet)


def save_sheet_step(reader: Reader, character: Character, step: Step, typed: dict[str, Any], version: int) -> None:
    """`version` is that of the sheet that the form showed."""
    with writing(reader):
        access.ensure_plays(reader, character)
        given = step.check(typed)
        now = sheets.whole(reader, character)
        opened = sheets.whole(reader, character, sheets.at_version(character, version) or None)
        sheet = now | {name: merged(opened[name], value, now[name]) for name, value in given.items()}
        write_fields(reader, character, rules_for(reader.campaign).followed(now, sheet, character.name))


def change_counter(reader: Reader, character: Character, counter: str, delta: int) -> None:
    with writing(reader):
        access.ensure_plays(reader, character)
        adjust_counter(reader, character, counter, delta)


def give_rest(reader: Reader, character: Character | None = None) -> None:
    """With no character, every player character rests."""
    with moderating(reader):
        party = select(Character).where(
            Character.campaign_id == reader.campaign.id, Character.member_id.is_not(None), ~Character.retired
        )
        for each in [character] if character else db.session.scalars(party).all():
            store_sheet(reader, each, rules_for(reader.campaign).rested(each.sheet))
        audience = unlisted.character_audience(character) if character else EVERYONE
        record(reader, f"gave {character.name if character else 'the party'} a rest", audience=audience)
