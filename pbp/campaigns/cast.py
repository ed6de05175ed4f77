"""The people at the table and their characters, as one reader knows them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Boolean, and_, bindparam, case, or_, select

from pbp import markup
from pbp.access import Reader
from pbp.campaigns.roster import MEMBER_COLUMNS, Roster
from pbp.campaigns.unlisted import KNOWN
from pbp.db.session import fetch
from pbp.models import Character, Member, Scene, db
from pbp.models.base import Json
from pbp.models.kinds import Role
from pbp.rules import Actor, Button, Context, rules_for


@dataclass(slots=True)
class CastCharacter:
    id: str
    name: str
    portrait_id: str | None
    retired: bool
    # None for a non-player character.
    member_id: str | None
    player: str | None
    # Only of the reader's own characters.
    sheet: Json | None


@dataclass(slots=True)
class CastMember:
    id: str
    name: str
    role: str


@dataclass
class Cast:
    people: list[CastMember]
    parts: list[CastCharacter]
    # Imported places that nobody has taken yet.
    unclaimed: list[CastMember]
    # For labelling the secrets on the same page, which then needs no query of its own.
    roster: Roster

    def voices(self, reader: Reader) -> list[CastCharacter]:
        """The characters that the reader may post as."""
        return [
            part for part in self.parts if not part.retired and (reader.is_gm or part.member_id == reader.member.id)
        ]

    def own(self, reader: Reader) -> list[tuple[CastCharacter, Sequence[Button]]]:
        """The reader's characters, each with what its sheet can roll."""
        system, options = rules_for(reader.campaign), reader.campaign.options
        return [
            (part, system.buttons(Context(Actor(part.id, part.name, part.sheet), options)))
            for part in self.parts
            if part.sheet is not None and not part.retired
        ]

    def names(self) -> list[markup.Name]:
        """Whom a secret may be addressed to."""
        names = [markup.Name(part.name, part.member_id, part.id) for part in self.parts if not part.retired]
        return names + [markup.Name(person.name, person.id) for person in self.people]

    def addressees(self, reader: Reader, scene: Scene, seats: Collection[str]) -> list[str]:
        """The names that a composer offers: other people who can read the scene, and their characters."""
        readers = {
            person.id
            for person in (*self.people, *self.unclaimed)
            if not scene.private or person.role == Role.GM or person.id in seats
        }
        readers.discard(reader.member.id)
        names = [name.name for name in self.names() if name.member is None or name.member in readers]
        return list(dict.fromkeys(names))


# A GM's own row carries the non-player characters, which players do not get at all.
_unowned = and_(Character.member_id.is_(None), Member.id == bindparam("member"), bindparam("gm", type_=Boolean))
_CAST = (
    select(*MEMBER_COLUMNS, Character.portrait_id, Character.retired)
    .add_columns(case((Character.member_id == bindparam("member"), Character.sheet)).label("sheet"))
    .outerjoin(
        Character,
        and_(Character.campaign_id == Member.campaign_id, or_(Character.member_id == Member.id, _unowned), KNOWN),
    )
    .where(Member.campaign_id == bindparam("campaign"))
    .order_by(Member.joined_at, Character.created_at)
)


def load_cast(reader: Reader) -> Cast:
    """The people at the table, and the characters that the reader knows of."""
    people, places, parts = {}, {}, []
    rows = fetch(_CAST, reader.bound())
    for row in rows:
        if row.left_at is None:
            people[row.member_id] = CastMember(row.member_id, row.member_name, row.role)
        elif row.unclaimed:
            places[row.member_id] = CastMember(row.member_id, row.member_name, row.role)
        if row.character_id:
            part = CastCharacter(
                id=row.character_id,
                name=row.character_name,
                portrait_id=row.portrait_id,
                retired=row.retired,
                member_id=row.player_id,
                player=row.member_name if row.player_id else None,
                sheet=row.sheet,
            )
            parts.append(part)
    return Cast(list(people.values()), parts, list(places.values()), Roster(reader.campaign.id, rows))


def list_characters(reader: Reader) -> Sequence[Character]:
    known = [part.id for part in load_cast(reader).parts]
    return db.session.scalars(select(Character).where(Character.id.in_(known)).order_by(Character.created_at)).all()
