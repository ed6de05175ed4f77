"""Who a scene waits on, as far as one reader may know."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, exists, func, or_, select

from pbp import access
from pbp.access import Reader, first_visible_position, in_audience, visible
from pbp.db.session import fetch
from pbp.effects.preferences import away_until
from pbp.errors import Missing
from pbp.models import Call, Character, Member, Pace, Post, Presence, Scene, Turn, Wait, db, now
from pbp.models.audience import both
from pbp.models.kinds import Role, WaitKind

USUAL_HOURS = 48
# The least that is allowed from somebody's arrival or return, or from the end of a pause.
GRACE = timedelta(hours=24)

_since = first_visible_position(Wait.scene_id)
WAIT_VISIBLE = and_(
    in_audience(Wait.audience),
    or_(Wait.clock >= _since, and_(Wait.kind == WaitKind.TURN, _since.is_not(None))),
    or_(Wait.post_id.is_(None), exists().where(Post.id == Wait.post_id, visible(Post)).correlate(Wait)),
)
_LINES = (
    select(Wait, Presence, Scene.title, Member.name, Member.unclaimed)
    .add_columns(Character.name, Character.portrait_id, Call.token)
    .join(Scene, Scene.id == Wait.scene_id)
    .outerjoin(Member, Member.id == Wait.member_id)
    .outerjoin(Presence, Presence.member_id == Wait.member_id)
    .outerjoin(Character, Character.id == Wait.character_id)
    .outerjoin(Call, and_(Call.id == Wait.source, Wait.kind == WaitKind.CALL))
    .where(Wait.campaign_id == bindparam("campaign"), WAIT_VISIBLE)
    .order_by(Wait.clock, Member.joined_at, Character.created_at, Wait.created_at)
)
_LIVE = _LINES.where(~Wait.over)
_IN_SCENE = _LIVE.where(Wait.scene_id == bindparam("scene"))
_SOME = _LINES.where(Wait.id.in_(bindparam("ids", expanding=True)))


@dataclass(slots=True)
class WaitView:
    id: str
    kind: str
    scene_id: str
    scene: str
    post_id: str | None
    member_id: str | None
    character_id: str | None
    portrait_id: str | None
    name: str
    # What is asked, as a short phrase.
    asks: str
    note: str
    # "open", "done", "skipped", "passed" or, once the story has moved on without it, "over".
    state: str
    mine: bool
    since: datetime
    due_at: datetime | None
    done_at: datetime | None
    away_until: datetime | None
    # It is asked of an imported place that nobody has taken yet.
    unclaimed: bool
    # Done in a way that the table cannot see.
    unseen: bool
    # For the GMs.
    orders: str | None

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def overdue(self) -> bool:
        return self.is_open and self.due_at is not None and self.due_at <= now()

    @property
    def path(self) -> str:
        return f"/p/{self.post_id}" if self.post_id else f"/s/{self.scene_id}"


def campaign_pace(campaign_id: str) -> Pace:
    return db.session.get(Pace, campaign_id) or Pace(campaign_id=campaign_id, hours=USUAL_HOURS, auto_skip=False)


def wait_deadline(wait: Wait, of: Presence | None) -> datetime | None:
    if wait.halted or wait.due_at is None:
        return None
    if of and of.away_from and of.away_until and of.away_from < wait.due_at and of.away_until > wait.created_at:
        return max(wait.due_at, of.away_until + GRACE)
    return wait.due_at


def is_settled(wait: Wait) -> bool:
    """Whether all who know of a wait can see that it has ended."""
    return bool(wait.waived) or (wait.done_for is not None and both(wait.done_for, wait.audience) == wait.audience)


def _lines(reader: Reader, statement: Select[*tuple[Any, ...]], **values: Any) -> list[WaitView]:
    return [_line(reader, *row) for row in db.session.execute(statement, reader.bound(**values))]


def _line(
    reader: Reader,
    wait: Wait,
    of: Presence | None,
    scene: str,
    player: str | None,
    unclaimed: bool | None,
    character: str | None,
    portrait_id: str | None,
    token: str | None,
) -> WaitView:
    done = reader.in_audience(wait.done_for)
    due_at = wait_deadline(wait, of)
    if due_at and unclaimed and not wait.lapsed:
        # They will have at least this long from when they arrive.
        due_at = max(due_at, now() + GRACE)
    asks = {"named": "A post", "turn": "A turn", "call": f"A roll: {token}", "defence": "A defence"}
    return WaitView(
        id=wait.id,
        kind=wait.kind,
        scene_id=wait.scene_id,
        scene=scene,
        post_id=wait.post_id,
        member_id=wait.member_id,
        character_id=wait.character_id,
        portrait_id=portrait_id,
        name=character or player or "The GM",
        asks=asks.get(wait.kind, "What happens next"),
        note=wait.note,
        state="done" if done else wait.waived or ("over" if wait.over else "open"),
        mine=wait.member_id == reader.member.id if wait.member_id else reader.is_gm,
        since=wait.created_at,
        due_at=due_at,
        done_at=wait.done_at if done else None,
        away_until=away_until(of),
        unclaimed=bool(unclaimed),
        unseen=done and not is_settled(wait),
        orders=of.orders if of and reader.is_gm else None,
    )


def waits_in_scene(reader: Reader, scene: Scene) -> list[WaitView]:
    return _lines(reader, _IN_SCENE, scene=scene.id) if scene.has_waits and not reader.campaign.archived else []


def waits_in_campaign(reader: Reader) -> list[WaitView]:
    return _lines(reader, _LIVE) if reader.campaign.has_waits and not reader.campaign.archived else []


def waits_by_id(reader: Reader, ids: Sequence[str]) -> dict[str, WaitView]:
    return {line.id: line for line in _lines(reader, _SOME, ids=list(ids))} if ids else {}


def find_wait(user_id: str, wait_id: str) -> tuple[Reader, WaitView]:
    found = db.session.get(Wait, wait_id)
    reader = access.campaign(user_id, found.campaign_id if found else "")
    for line in waits_by_id(reader, [wait_id]).values():
        return reader, line
    raise Missing


@dataclass(frozen=True)
class WaitProgress:
    """What has happened since a move was asked for, which a GM should know before making it for somebody."""

    # The latest post in the scene by the player, or as their character.
    post_id: str | None
    ended: bool

    @property
    def version(self) -> str:
        """Empty while nothing has happened."""
        return f"{self.post_id or ''} {'ended' if self.ended else ''}".strip()


def wait_progress(reader: Reader, wait_id: str, *, before: int | None = None) -> WaitProgress:
    """Returns what has happened since a wait began, leaving out posts at or after the position `before`.

    It reads the posts and the round themselves, since a wait follows those only a moment later.
    """
    wait = db.session.get_one(Wait, wait_id)
    characters = select(Character.id).where(Character.campaign_id == wait.campaign_id)
    if wait.kind == WaitKind.NAMED:
        characters = characters.where(Character.member_id == wait.member_id)
    else:
        characters = characters.where(Character.id == wait.character_id)
    latest = (
        select(Post.id)
        .where(Post.scene_id == wait.scene_id, Post.position > wait.clock, ~Post.withdrawn, ~Post.erased)
        .where(or_(Post.member_id == wait.member_id, Post.character_id.in_(characters)), visible(Post))
        .order_by(Post.position.desc())
        .limit(1)
    )
    if before is not None:
        latest = latest.where(Post.position < before)
    ended = wait.over or bool(wait.waived) or (wait.kind == WaitKind.TURN and _turn_has_ended(wait))
    return WaitProgress(db.session.scalar(latest, reader.bound()), ended)


def _turn_has_ended(wait: Wait) -> bool:
    turn = db.session.get(Turn, (wait.source, wait.character_id))
    return turn is None or turn.done or db.session.get_one(Scene, wait.scene_id).round_id != wait.source


@dataclass(slots=True)
class SpotlightRow:
    member_id: str
    name: str
    spoke_at: datetime | None
    away_from: datetime | None
    away_until: datetime | None
    orders: str | None


def _last_spoke() -> ColumnElement[Any]:
    latest = (
        select(Post.created_at)
        .where(Post.scene_id == Scene.id, Post.member_id == Member.id, ~Post.ooc, visible(Post, Scene.id))
        .order_by(Post.position.desc())
        .limit(1)
        .correlate(Scene, Member)
        .scalar_subquery()
    )
    stories = (Scene.campaign_id == Member.campaign_id, ~Scene.ooc)
    return select(func.max(latest)).select_from(Scene).where(*stories).correlate(Member).scalar_subquery()


_SPOTLIGHT = (
    select(Member.id, Member.name, _last_spoke(), Presence.away_from, Presence.away_until, Presence.orders)
    .outerjoin(Presence, Presence.member_id == Member.id)
    .where(Member.campaign_id == bindparam("campaign"), Member.role == Role.PLAYER, Member.left_at.is_(None))
    .order_by(Member.joined_at)
)


def load_spotlight(reader: Reader) -> list[SpotlightRow]:
    """The players, from the longest silent on, by the posts in character that the reader can see."""
    voices = [SpotlightRow(*row) for row in fetch(_SPOTLIGHT, reader.bound())]
    for voice in voices:
        if not reader.is_gm and voice.member_id != reader.member.id:
            voice.orders = None
        if voice.away_until and voice.away_until <= now():
            voice.away_from = voice.away_until = None
    return sorted(voices, key=lambda voice: voice.spoke_at.timestamp() if voice.spoke_at else 0)
