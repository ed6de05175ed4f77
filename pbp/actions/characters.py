from sqlalchemy import delete, func, select

from pbp import access, text
from pbp.access import Reader
from pbp.actions import outbox, roster, sheets, webp
from pbp.actions.base import off_loop, record, writing
from pbp.database import add
from pbp.errors import Conflict, Refusal
from pbp.models import Character, Image, db
from pbp.reading import unlisted
from pbp.rules import Sheet

MOST_CHARACTERS = 1000


def create(
    reader: Reader,
    name: str,
    description: str = "",
    sheet: Sheet | None = None,
    portrait: bytes | None = None,
    sheet_open: bool = False,
) -> Character:
    """A GM's new character is a non-player character until it is handed to somebody."""
    access.ensure_player(reader)
    webp = _square(portrait)
    with writing(reader):
        access.ensure_player(reader)
        owner = None if reader.is_gm else reader.member.id
        theirs = select(func.count()).where(Character.campaign_id == reader.campaign.id, Character.member_id == owner)
        if db.session.execute(theirs).scalar_one() >= MOST_CHARACTERS:
            raise Conflict(f"You have {MOST_CHARACTERS:,} characters here, which is the limit.")
        character = add(Character(campaign_id=reader.campaign.id, member_id=owner, name="", sheet_open=sheet_open))
        _fill(reader, character, name, description, sheet or {}, webp)
        roster.announce(reader, character)
        return character


def change(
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
    webp = _square(portrait)
    with writing(reader):
        access.ensure_plays(reader, character)
        if character.portrait_id and (webp or clear_portrait):
            db.session.execute(delete(Image).where(Image.id == character.portrait_id))
            character.portrait_id = None
        if sheet_open is not None:
            character.sheet_open = sheet_open
        old_name = character.name
        _fill(reader, character, name, description, sheet, webp)
        if character.name != old_name:
            roster.announce(reader, character)


def retire(reader: Reader, character: Character, retired: bool = True) -> None:
    with writing(reader):
        access.ensure_plays(reader, character)
        if character.retired != retired and character.member_id != reader.member.id:
            act = f"{'retired' if retired else 'brought back'} {character.name}"
            record(reader, act, audience=unlisted.character_audience(character))
        character.retired = retired
        roster.announce(reader, character)
        outbox.stir(reader)


def _square(portrait: bytes | None) -> bytes | None:
    result = off_loop(webp.square, portrait) if portrait else None
    if isinstance(result, Refusal):
        raise result
    return result


def _fill(
    reader: Reader,
    character: Character,
    name: str | None,
    description: str | None,
    sheet: Sheet | None,
    webp: bytes | None,
) -> None:
    if name is not None:
        character.name = text.line(name, "name", 60, "Give the character a name.")
    if description is not None:
        character.description = text.prose(description, "description", 5000).strip()
    if sheet is not None:
        sheets.write(reader, character, sheet)
    if webp:
        character.portrait_id = add(Image(campaign_id=reader.campaign.id, webp=webp)).id
