"""Reading a sheet: who sees it, how it stood, and what the rules are given of it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from sqlalchemy import Boolean, bindparam, exists, func, or_, select

from pbp import rules
from pbp.access import ROLL_VISIBLE, Reader, first_visible_position, visible
from pbp.campaigns.unlisted import KNOWN
from pbp.db.session import fetch
from pbp.errors import Forbidden
from pbp.models import Character, Member, Post, Roll, Scene, SheetVersion, Turn, db
from pbp.rules import Actor, Sheet, rules_for

HISTORY_PAGE = 50

# A player has met a non-player character that has spoken or rolled under its present name where they can see it, or
# that is in a round which they can see.
_MET = or_(
    exists().where(Post.character_id == Character.id, Post.speaker == Character.name, visible(Post)),
    exists().where(Roll.character_id == Character.id, Roll.speaker == Character.name, ROLL_VISIBLE),
    exists().where(
        Turn.character_id == Character.id,
        Scene.round_id == Turn.round_id,
        first_visible_position(Scene.id).is_not(None),
    ),
)
_CAST = (
    select(Character.id, Character.name, Character.sheet, Character.member_id)
    .where(Character.campaign_id == bindparam("campaign"), ~Character.retired, KNOWN)
    .where(or_(bindparam("gm", type_=Boolean), Character.member_id.is_not(None), _MET))
    .order_by(Character.created_at)
)


@dataclass(frozen=True)
class SheetChange:
    by: str
    at: datetime
    words: list[str]


def keeps(reader: Reader, character: Character) -> bool:
    return reader.is_gm or character.member_id == reader.member.id


def sees(reader: Reader, character: Character) -> bool:
    # No page shows a player a non-player character, whatever its sheet says.
    return keeps(reader, character) or (character.sheet_open and character.member_id is not None)


def whole(reader: Reader, character: Character, sheet: Sheet | None = None) -> Sheet:
    """The sheet with every field present, even one that the rules have gained since it was saved."""
    blank = rules_for(reader.campaign).check_sheet({}, character.name, reader.campaign.options)
    return blank | (character.sheet if sheet is None else sheet)


def before(character: Character, clock: int) -> Sheet:
    """The sheet as it stood before that tick of the campaign's clock."""
    earlier = select(SheetVersion.sheet).where(SheetVersion.character_id == character.id, SheetVersion.clock < clock)
    return db.session.scalar(earlier.order_by(SheetVersion.clock.desc()).limit(1)) or {}


def version(character: Character) -> int:
    """How many times the sheet has been saved. Pages get this and never the clock, which counts secret acts too."""
    return db.session.execute(select(func.count()).where(SheetVersion.character_id == character.id)).scalar_one()


def at_version(character: Character, number: int) -> Sheet:
    saved = select(SheetVersion.sheet).where(SheetVersion.character_id == character.id).order_by(SheetVersion.clock)
    number = min(number, version(character))
    return db.session.scalars(saved.offset(number - 1).limit(1)).one() if number > 0 else {}


def actors(reader: Reader) -> list[Actor]:
    """The characters that the reader knows of. To a player, any other is exactly like a name that nobody has."""
    rows = fetch(_CAST, reader.bound())
    return [Actor(row.id, row.name, row.sheet, npc=row.member_id is None) for row in rows]


def context(reader: Reader, character: Character | None, at_clock: int | None = None) -> rules.Context:
    """What the rules need to read a token that the reader typed for this character."""
    others = cache(partial(actors, reader))
    actor = Actor(None, reader.member.name, {})
    if character:
        sheet = character.sheet if at_clock is None else before(character, at_clock)
        actor = Actor(character.id, character.name, sheet, npc=not character.member_id)
    return rules.Context(actor, reader.campaign.options, others)


def history(reader: Reader, character: Character, until: int | None = None) -> tuple[list[SheetChange], int | None]:
    """A page of changes, newest first, from before version `until`, and the `until` of the next page."""
    # Even for an open sheet: what was taken off it before it was opened is not for the table.
    if not keeps(reader, character):
        raise Forbidden(f"Only the player of {character.name} and the GMs see the sheet’s history.")
    versions = (
        select(Member.name, SheetVersion.created_at, SheetVersion.sheet)
        .join(Member, Member.id == SheetVersion.member_id)
        .where(SheetVersion.character_id == character.id)
        .order_by(SheetVersion.clock)
    )
    newest = min(until - 1, version(character)) if until else version(character)
    # One more than the page, to compare its oldest change with.
    wanted = min(newest, HISTORY_PAGE + 1)
    rows = fetch(versions.offset(newest - wanted).limit(wanted))[::-1]
    system, blank, changes = rules_for(reader.campaign), whole(reader, character, {}), []
    for place, (by, at, sheet) in enumerate(rows[:HISTORY_PAGE]):
        first = place + 1 == len(rows)
        layout = system.layout(sheet, character.name, reader.campaign.options)
        words = list(layout.changes(blank if first else blank | rows[place + 1].sheet, blank | sheet))
        changes.append(SheetChange(by, at, ["Started the sheet", *words] if first else words or ["Tidied the sheet"]))
    return changes, newest - HISTORY_PAGE + 1 if len(rows) > HISTORY_PAGE else None
