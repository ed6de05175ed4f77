"""Exact counts of unread posts, in a time that does not grow with a scene."""

from typing import Any

from sqlalchemy import ColumnElement, Integer, bindparam, case, func, literal_column, select

from pbp.access import hears, horizon
from pbp.models import Post, ReadMark, Scene
from pbp.models.search import SPANS, TALLIES


def _count() -> ColumnElement[Any]:
    """Posts are counted one by one to the end of a small block, then by small blocks, then by large ones."""
    small, large, ratio = (literal_column(str(each), Integer) for each in (*SPANS, SPANS[1] // SPANS[0]))
    zero, one = literal_column("0", Integer), literal_column("1", Integer)
    mark, since = func.coalesce(ReadMark.position, zero), horizon(Scene.id)
    start = case((~Scene.private, mark), (since > mark, since - one), else_=mark)
    tally = TALLIES.c

    def over(total: ColumnElement[Any], rows: Any, *conditions: ColumnElement[bool]) -> ColumnElement[Any]:
        theirs = (rows.scene_id == Scene.id, rows.member_id != bindparam("member"), hears(rows.audience))
        return select(total).where(*theirs, *conditions).correlate(Scene, ReadMark).scalar_subquery()

    tallied = func.coalesce(func.sum(tally.posts), zero)
    total = (
        over(func.count(), Post, Post.position > start, Post.position < (start // small + one) * small)
        + over(
            tallied,
            tally,
            tally.span == small,
            tally.block > start // small,
            tally.block < (start // large + one) * ratio,
        )
        + over(tallied, tally, tally.span == large, tally.block > start // large)
    )
    # Not EXISTS, for which PostgreSQL expects an early match and reads the whole table.
    latest = select(func.max(Post.position)).where(Post.scene_id == Scene.id).correlate(Scene).scalar_subquery()
    return case((latest > mark, total), else_=zero)


# For a statement over scenes that is joined to the reader's marks.
UNREAD = _count()
