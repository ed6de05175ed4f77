"""Putting items on the GMs' desk, and closing them."""

from collections.abc import Collection

from sqlalchemy import select, update

from pbp import text
from pbp.access import Reader
from pbp.db.session import add
from pbp.effects import notices
from pbp.models import DeskItem, Member, Post, db
from pbp.models.audience import includes
from pbp.models.kinds import DeskKind, Role

REQUESTS = ("flag", "ruling")


def close_items(
    reader: Reader, post: Post, deed: str, kinds: Collection[str] | None = None, roll: int | None = None
) -> None:
    """Takes a post's items off the desk."""
    items = update(DeskItem).where(DeskItem.post_id == post.id, DeskItem.outcome.is_(None))
    if kinds:
        items = items.where(DeskItem.kind.in_(kinds))
    if roll:
        items = items.where(DeskItem.roll == roll)
    db.session.execute(items.values(outcome=f"{reader.member.name} {deed}"))


def put(reader: Reader, post: Post, kind: str, note: str = "", roll: int | None = None) -> None:
    """Within the caller's transaction. What is on the desk already is not put there twice."""
    member_id = reader.member.id if kind in REQUESTS else post.member_id
    fields = {"post_id": post.id, "kind": kind, "roll": roll, "member_id": member_id}
    item = db.session.scalar(select(DeskItem).filter_by(outcome=None, **fields))
    item = item or DeskItem(campaign_id=post.campaign_id, note="", **fields)
    item.clock = reader.campaign.clock
    if note not in item.note.splitlines():
        item.note = text.prose(f"{item.note}\n{note}".strip(), "reason", 5000)
    add(item)


def close_with_outcome(reader: Reader, outcome: Post, cited: set[int]) -> None:
    """An outcome closes the questions of those who can read it. One that cites rolls leaves the other rolls' open."""
    asked = select(DeskItem).filter_by(post_id=outcome.reply_to, outcome=None)
    askers = set()
    for item in db.session.scalars(asked.where(DeskItem.kind.in_(("ruling", "prompt", "call")))):
        if cited and item.roll not in (None, *cited):
            continue
        member = db.session.get_one(Member, item.member_id)
        # A prompt is the GM's own reminder, so an outcome of its roll ends it whoever reads that.
        prompted = item.kind == DeskKind.PROMPT and item.roll in cited
        if not (prompted or member.role == Role.GM or includes(outcome.audience, member.id)):
            continue
        item.outcome = f"{reader.member.name} narrated the outcome"
        if item.kind == DeskKind.RULING and member.id != reader.member.id:
            askers.add(member)
    notices.tell(askers, "answer", outcome)
