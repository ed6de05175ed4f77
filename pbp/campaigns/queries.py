"""A campaign's scenes, members and seats."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Boolean, and_, bindparam, case, func, select

from pbp.access import Reader, first_visible_position, in_audience
from pbp.campaigns.unread import UNREAD
from pbp.db.session import AnyRow, fetch
from pbp.models import DeskItem, Member, Post, ReadMark, Scene, Seat, db

MAX_PINS = 20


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
    .where(Scene.campaign_id == bindparam("campaign"), first_visible_position(Scene.id).is_not(None))
    .order_by(Scene.ooc, Scene.position.desc())
)
_PINS = (
    select(Post.id, Post.speaker, Post.excerpt)
    .where(Post.scene_id == bindparam("scene"), Post.pinned_at.is_not(None), in_audience(Post.audience))
    # A hidden post keeps its pin for when it is restored.
    .where(Post.hidden_reason.is_(None))
    # Not `visible`, whose bound on the position would have SQLite read the whole scene by that index.
    .where(Post.position + 0 >= first_visible_position(bindparam("scene")))
    .order_by(Post.pinned_at)
)
_WAITING = select(func.count()).where(DeskItem.campaign_id == bindparam("campaign"), DeskItem.outcome.is_(None))
_SIDEBAR = _SCENES.add_columns(case((bindparam("gm", type_=Boolean), _WAITING.scalar_subquery()), else_=0))


@dataclass(slots=True)
class SceneSummary:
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
    scenes: list[SceneSummary]
    # How many things are on a GM's desk.
    waiting: int


def load_sidebar(reader: Reader, open_scene: str = "") -> Sidebar:
    rows = fetch(_SIDEBAR, reader.bound(open=open_scene))
    on_desk = rows[0][-1] if rows and not reader.campaign.archived else 0
    return Sidebar([SceneSummary(*row[:-1]) for row in rows], on_desk)


def list_scenes(reader: Reader) -> list[SceneSummary]:
    return load_sidebar(reader).scenes


def list_pins(reader: Reader, scene: Scene) -> Sequence[AnyRow]:
    return fetch(_PINS, reader.bound(scene=scene.id))


def count_desk_items(reader: Reader) -> int:
    """How many things are on a GM's desk. An archived campaign has none."""
    if not reader.is_gm or reader.campaign.archived:
        return 0
    return int(fetch(_WAITING, reader.bound())[0][0])


def scene_seats(scene: Scene) -> dict[str, int]:
    found = fetch(select(Seat.member_id, Seat.since).where(Seat.scene_id == scene.id)) if scene.private else ()
    return {row.member_id: row.since for row in found}


def list_members(reader: Reader) -> Sequence[Member]:
    present = select(Member).where(Member.campaign_id == reader.campaign.id, Member.left_at.is_(None))
    return db.session.scalars(present.order_by(Member.joined_at)).all()


def scene_has_posts(scene: Scene) -> bool:
    """Secret, held and hidden posts count, so this is for a GM alone."""
    return db.session.scalar(select(Post.id).where(Post.scene_id == scene.id).limit(1)) is not None
