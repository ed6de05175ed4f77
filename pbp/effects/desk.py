"""Putting items on the GMs' desk, and closing them."""

from collections.abc import Collection

from sqlalchemy import select, update

from pbp import access, text
from pbp.access import Reader
from pbp.db.session import add
from pbp.effects import notices
from pbp.models import DeskItem, Member, Post, db
from pbp.models.audience import both, includes
from pbp.models.kinds import DeskKind, Role
from pbp.models.notices import NoticeKind

# The items that a member raises. The rest come of a post by themselves.
REQUESTS = (DeskKind.FLAG, DeskKind.RULING)


def close_items(
    reader: Reader, post: Post, action: str, kinds: Collection[str] | None = None, roll: int | None = None
) -> None:
    """Takes a post's items off the desk. `action` is what the reader did, as the words that follow their name."""
    items = update(DeskItem).where(DeskItem.post_id == post.id, DeskItem.outcome.is_(None))
    if kinds:
        items = items.where(DeskItem.kind.in_(kinds))
    if roll:
        items = items.where(DeskItem.roll == roll)
    db.session.execute(items.values(outcome=f"{reader.member.name} {action}"))


def put(reader: Reader, post: Post, kind: str, note: str = "", roll: int | None = None) -> None:
    """Puts an item on the desk, in the caller's transaction. One that is there already only gains the note."""
    member_id = reader.member.id if kind in REQUESTS else post.member_id
    fields = {"post_id": post.id, "kind": kind, "roll": roll, "member_id": member_id}
    item = db.session.scalar(select(DeskItem).filter_by(outcome=None, **fields))
    if item is None:
        item = DeskItem(campaign_id=post.campaign_id, note="", **fields)
    item.clock = reader.campaign.clock
    if note not in item.note.splitlines():
        item.note = text.prose(f"{item.note}\n{note}".strip(), "reason", 5000)
    add(item)


def close_with_outcome(reader: Reader, outcome: Post, cited: set[int]) -> None:
    """Closes the items that a GM's outcome answers, and notifies those who asked for a ruling.

    It closes the questions of those who can read it. One that cites rolls leaves the other rolls' items open.
    """
    asked = select(DeskItem).filter_by(post_id=outcome.reply_to, outcome=None)
    readers = both(outcome.audience, access.scene_audience(outcome.scene_id, outcome.position))
    askers = set()
    for item in db.session.scalars(asked.where(DeskItem.kind.in_((DeskKind.RULING, DeskKind.PROMPT, DeskKind.CALL)))):
        if cited and item.roll not in (None, *cited):
            continue
        member = db.session.get_one(Member, item.member_id)
        # A prompt is the GM's own reminder, so an outcome of its roll ends it whoever reads that.
        prompted = item.kind == DeskKind.PROMPT and item.roll in cited
        if not (prompted or member.role == Role.GM or includes(readers, member.id)):
            continue
        item.outcome = f"{reader.member.name} narrated the outcome"
        if item.kind == DeskKind.RULING and member.id != reader.member.id:
            askers.add(member)
    notices.notify(askers, NoticeKind.ANSWER, outcome)
