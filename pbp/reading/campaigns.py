"""What surrounds the story: scenes, the people at the table and their characters."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Boolean, and_, bindparam, case, func, or_, select

from pbp import markup
from pbp.access import Reader, hears, horizon
from pbp.database import AnyRow, fetch
from pbp.models import Campaign, Character, DeskItem, Invite, Member, Post, ReadMark, Scene, Seat, db, now
from pbp.models.base import Json
from pbp.reading.roster import MEMBER_COLUMNS, Roster
from pbp.reading.unlisted import KNOWN
from pbp.reading.unread import UNREAD
from pbp.rules import SYSTEMS, Actor, Button, Context

MOST_PINS = 20


@dataclass(slots=True)
class SceneLine:
    id: str
    title: str
    ooc: bool
    private: bool
    closed: bool
    paused: bool
    warnings: str
    position: int
    chapter_id: str | None
    read_to: int | None
    unread: int

    @property
    def url(self) -> str:
        """Opens it at the first unread post."""
        return f"/s/{self.id}" + ("" if not self.unread else "#unread" if self.read_to else "?after=")


@dataclass(slots=True)
class Sidebar:
    scenes: list[SceneLine]
    # How many things are on a GM's desk.
    waiting: int


@dataclass(slots=True)
class Part:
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
class Person:
    id: str
    name: str
    role: str


@dataclass
class Cast:
    people: list[Person]
    parts: list[Part]
    # Imported places that nobody has taken yet.
    unclaimed: list[Person]
    # For labelling the secrets on the same page, which then needs no query of its own.
    roster: Roster

    def voices(self, reader: Reader) -> list[Part]:
        """The characters that the reader may post as."""
        return [
            part for part in self.parts if not part.retired and (reader.is_gm or part.member_id == reader.member.id)
        ]

    def own(self, reader: Reader) -> list[tuple[Part, Sequence[Button]]]:
        """The reader's characters, each with what its sheet can roll."""
        system, options = SYSTEMS[reader.campaign.rules], reader.campaign.options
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
            if not scene.private or person.role == "gm" or person.id in seats
        }
        readers.discard(reader.member.id)
        names = [name.name for name in self.names() if name.member is None or name.member in readers]
        return list(dict.fromkeys(names))


_SCENES = (
    select(
        Scene.id,
        Scene.title,
        Scene.ooc,
        Scene.private,
        Scene.closed,
        Scene.paused,
        Scene.warnings,
        Scene.position,
        Scene.chapter_id,
        ReadMark.position,
        case((Scene.id == bindparam("open"), 0), else_=UNREAD),
    )
    .outerjoin(ReadMark, and_(ReadMark.scene_id == Scene.id, ReadMark.member_id == bindparam("member")))
    .where(Scene.campaign_id == bindparam("campaign"), horizon(Scene.id).is_not(None))
    .order_by(Scene.ooc, Scene.position.desc())
)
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
_PINS = (
    select(Post.id, Post.speaker, Post.excerpt)
    .where(Post.scene_id == bindparam("scene"), Post.pinned_at.is_not(None), hears(Post.audience))
    # A hidden post keeps its pin for when it is restored.
    .where(Post.hidden_reason.is_(None))
    # Not `visible`, whose bound on the position would have SQLite read the whole scene by that index.
    .where(Post.position + 0 >= horizon(bindparam("scene")))
    .order_by(Post.pinned_at)
)
_WAITING = select(func.count()).where(DeskItem.campaign_id == bindparam("campaign"), DeskItem.outcome.is_(None))
_SIDEBAR = _SCENES.add_columns(case((bindparam("gm", type_=Boolean), _WAITING.scalar_subquery()), else_=0))


def sidebar(reader: Reader, open_scene: str = "") -> Sidebar:
    rows = fetch(_SIDEBAR, reader.bound(open=open_scene))
    on_desk = rows[0][-1] if rows and not reader.campaign.archived else 0
    return Sidebar([SceneLine(*row[:-1]) for row in rows], on_desk)


def scenes(reader: Reader) -> list[SceneLine]:
    return sidebar(reader).scenes


def cast(reader: Reader) -> Cast:
    """The people at the table, and the characters that the reader knows of."""
    people, places, parts = {}, {}, []
    rows = fetch(_CAST, reader.bound())
    for row in rows:
        if row.left_at is None:
            people[row.member_id] = Person(row.member_id, row.member_name, row.role)
        elif row.unclaimed:
            places[row.member_id] = Person(row.member_id, row.member_name, row.role)
        if row.character_id:
            part = Part(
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


def pins(reader: Reader, scene: Scene) -> Sequence[AnyRow]:
    return fetch(_PINS, reader.bound(scene=scene.id))


def waiting(reader: Reader) -> int:
    """How many things are on a GM's desk. An archived campaign has none."""
    if not reader.is_gm or reader.campaign.archived:
        return 0
    return int(fetch(_WAITING, reader.bound())[0][0])


def seats(scene: Scene) -> dict[str, int]:
    found = fetch(select(Seat.member_id, Seat.since).where(Seat.scene_id == scene.id)) if scene.private else ()
    return {row.member_id: row.since for row in found}


def members(reader: Reader) -> Sequence[Member]:
    present = select(Member).where(Member.campaign_id == reader.campaign.id, Member.left_at.is_(None))
    return db.session.scalars(present.order_by(Member.joined_at)).all()


def characters(reader: Reader) -> Sequence[Character]:
    known = [part.id for part in cast(reader).parts]
    return db.session.scalars(select(Character).where(Character.id.in_(known)).order_by(Character.created_at)).all()


def invites(reader: Reader) -> Sequence[Invite]:
    valid = select(Invite).where(Invite.expires_at > now()).filter_by(campaign_id=reader.campaign.id, place_id=None)
    return db.session.scalars(valid.order_by(Invite.created_at.desc())).all() if reader.is_gm else []


def invited_to(invite: Invite) -> tuple[Campaign, Member]:
    return db.session.get_one(Campaign, invite.campaign_id), db.session.get_one(Member, invite.member_id)
