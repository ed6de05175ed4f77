"""Rolls as CSV, written as a stream and safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from sqlalchemy import and_, bindparam, select

from pbp.access import Reader, visible
from pbp.audit.filters import STATES, Conditions
from pbp.db.session import AnyRow, fetch
from pbp.ledger.rolls import SHOWN_ROLLS
from pbp.models import Member, Post, Roll, Scene

BATCH = 500
COLUMNS = (
    "number",
    "time_utc",
    "member",
    "speaker",
    "scene",
    "label",
    "expression",
    "dice",
    "total",
    "outcome",
    "state",
    "first_expression",
    "first_total",
    "void_reason",
    "post",
)
# What a spreadsheet runs as a formula. Where semicolons or tabs separate columns, a cell can also start after one.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@＝＋－＠])")

_ROWS = (
    select(Roll.seq, Roll.created_at, Member.name, Roll.speaker, Scene.title, Roll.label, Roll.results)
    .add_columns(Roll.void_reason, Roll.amended, Roll.added_later, STATES["secret"][1].label("secret"))
    .add_columns(Post.id.label("post"), Post.withdrawn)
    .join(Member, Member.id == Roll.member_id)
    .outerjoin(Post, and_(Post.id == Roll.post_id, visible(Post)))
    .outerjoin(Scene, Scene.id == Post.scene_id)
    .where(Roll.campaign_id == bindparam("campaign"), Roll.seq.in_(bindparam("seqs", expanding=True)), SHOWN_ROLLS)
    .order_by(Roll.seq)
)


def rolls_file(reader: Reader, where: Conditions, origin: str) -> Iterator[str]:
    """Yields a CSV file of the rolls that meet the conditions, oldest first. `origin` begins each post's link."""
    numbers = select(Roll.seq).where(Roll.campaign_id == bindparam("campaign"), *where, SHOWN_ROLLS).order_by(Roll.seq)
    seqs = [row.seq for row in fetch(numbers, reader.bound())]
    # Without the byte order mark, Excel does not read the file as UTF-8.
    yield "\ufeff" + _text([COLUMNS])
    for first in range(0, len(seqs), BATCH):
        rows = fetch(_ROWS, reader.bound(seqs=seqs[first : first + BATCH]))
        yield _text(_cells(row, origin) for row in rows)


def _cells(row: AnyRow, origin: str) -> list[object]:
    """One roll's cells, in the order of COLUMNS."""
    first = row.results[0]
    last = row.results[-1]
    states = {
        "voided": row.void_reason is not None,
        "amended": row.amended,
        "added": row.added_later,
        "withdrawn": row.withdrawn,
        "secret": row.secret,
    }
    cells = [
        row.seq,
        f"{row.created_at:%Y-%m-%d %H:%M:%S}",
        row.name,
        row.speaker,
        row.title,
        row.label,
        last["expression"],
        " ".join(f"d{sides}:{face}" for sides, face in last["draws"]),
        last["total"],
        last["outcome"],
        " ".join(name for name, holds in states.items() if holds),
        first["expression"] if row.amended else None,
        first["total"] if row.amended else None,
        row.void_reason,
        f"{origin}/p/{row.post}" if row.post else None,
    ]
    return [FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in cells]


def _text(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()
