"""What a member has not read. Counts are exact, and take a time that does not grow with a scene."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Integer, and_, bindparam, case, func, literal_column, select
from sqlalchemy.orm import aliased

from pbp.access import ID, Reader, first_visible_position, in_audience, visible
from pbp.db.session import AnyRow, fetch
from pbp.errors import Missing
from pbp.models import Post, ReadMark, Scene
from pbp.models.search import SPANS, TALLIES

_ZERO, _ONE = literal_column("0", Integer), literal_column("1", Integer)
_MARK = func.coalesce(ReadMark.position, _ZERO)
_OWN_MARK = and_(ReadMark.scene_id == Scene.id, ReadMark.member_id == bindparam("member"))


def _start(mark: ColumnElement[int]) -> ColumnElement[Any]:
    """The position after which unread posts can stand. Somebody who was seated late has none before their seat."""
    since = first_visible_position(Scene.id)
    return case((~Scene.private, mark), (since > mark, since - _ONE), else_=mark)


def _count(mark: ColumnElement[int], *outer: Any) -> ColumnElement[Any]:
    """Counts the posts by others after a position, which may come from an `outer` table of the statement.

    They are counted one by one to the end of a small block, then by small blocks, then by large ones.
    """
    small, large, ratio = (literal_column(str(each), Integer) for each in (*SPANS, SPANS[1] // SPANS[0]))
    start = _start(mark)
    tally = TALLIES.c

    def over(total: ColumnElement[Any], rows: Any, *conditions: ColumnElement[bool]) -> ColumnElement[Any]:
        theirs = (rows.scene_id == Scene.id, rows.member_id != bindparam("member"), in_audience(rows.audience))
        return select(total).where(*theirs, *conditions).correlate(Scene, ReadMark, *outer).scalar_subquery()

    tallied = func.coalesce(func.sum(tally.posts), _ZERO)
    total = (
        over(func.count(), Post, Post.position > start, Post.position < (start // small + _ONE) * small)
        + over(
            tallied,
            tally,
            tally.span == small,
            tally.block > start // small,
            tally.block < (start // large + _ONE) * ratio,
        )
        + over(tallied, tally, tally.span == large, tally.block > start // large)
    )
    # Not EXISTS, for which PostgreSQL expects an early match and reads the whole table.
    latest = select(func.max(Post.position)).where(Post.scene_id == Scene.id).correlate(Scene).scalar_subquery()
    return case((latest > mark, total), else_=_ZERO)


# For a statement over scenes that is joined to the reader's marks.
UNREAD = _count(_MARK)

_anchor = aliased(Post)
_split = _anchor.position - bindparam("back", type_=Integer)
_SPLIT = (
    select(_split, _count(case((_split > _MARK, _split), else_=_MARK), _anchor))
    .select_from(_anchor)
    .join(Scene, Scene.id == _anchor.scene_id)
    .outerjoin(ReadMark, _OWN_MARK)
    .where(_anchor.id == bindparam("id"), Scene.id == bindparam("scene"), visible(_anchor))
)
_IN_SCENE = select(UNREAD).select_from(Scene).outerjoin(ReadMark, _OWN_MARK).where(Scene.id == bindparam("scene"))
_START = select(_start(_MARK)).select_from(Scene).outerjoin(ReadMark, _OWN_MARK).where(Scene.id == bindparam("scene"))
_FIRST = (
    select(Post.id, Post.position)
    .where(Post.scene_id == bindparam("scene"), Post.position > _START.correlate(None).scalar_subquery())
    .where(in_audience(Post.audience), Post.member_id != bindparam("member"))
    .order_by(Post.position)
    .limit(1)
)


@dataclass(frozen=True)
class Split:
    """A position in a scene, with how many unread posts follow it."""

    position: int
    unread_after: int


def split(reader: Reader, scene_id: str, post_id: str, *, after: bool = False) -> Split:
    """Splits a scene just before a post, or just after it."""
    values = reader.bound(id=post_id, scene=scene_id, back=0 if after else 1)
    rows = fetch(_SPLIT, values) if ID.fullmatch(post_id) else ()
    if not rows:
        raise Missing
    return Split(int(rows[0][0]), int(rows[0][1]))


def count(reader: Reader, scene_id: str) -> int:
    return int(fetch(_IN_SCENE, reader.bound(scene=scene_id))[0][0])


def first(reader: Reader, scene_id: str, but_for: Collection[str] = ()) -> AnyRow | None:
    """The `id` and `position` of the first unread post, leaving out those named."""
    statement = _FIRST.where(Post.id.not_in(but_for)) if but_for else _FIRST
    rows = fetch(statement, reader.bound(scene=scene_id))
    return rows[0] if rows else None
