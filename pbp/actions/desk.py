"""Putting things on the GMs' desk, and clearing those that need no deed."""

from sqlalchemy import select

from pbp import access, text
from pbp.access import Reader
from pbp.actions import notices
from pbp.actions.base import record, writing
from pbp.database import add
from pbp.errors import Conflict, Refusal
from pbp.models import DeskItem, Member, Post, Roll, db
from pbp.models.audience import GMS, includes, only
from pbp.reading.desk import version

REQUESTS = ("flag", "ruling")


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


def request(reader: Reader, subject: Post | Roll, kind: str, note: str) -> None:
    """Flags a post or a roll, or asks for a ruling on it."""
    with writing(reader):
        if kind not in REQUESTS:
            raise Refusal(f"The kind must be one of {', '.join(REQUESTS)}.", field="kind")
        if isinstance(subject, Roll):
            put(reader, db.session.get_one(Post, subject.post_id), kind, text.reason(note), subject.seq)
        else:
            access.ensure_sees_post(reader, subject)
            put(reader, subject, kind, text.reason(note))


def answer(reader: Reader, outcome: Post, cited: set[int]) -> None:
    """An outcome closes the questions of those who can read it. One that cites rolls leaves the other rolls' open."""
    asked = select(DeskItem).filter_by(post_id=outcome.reply_to, outcome=None)
    askers = set()
    for item in db.session.scalars(asked.where(DeskItem.kind.in_(("ruling", "prompt", "call")))):
        if cited and item.roll not in (None, *cited):
            continue
        member = db.session.get_one(Member, item.member_id)
        # A prompt is the GM's own reminder, so an outcome of its roll ends it whoever reads that.
        prompted = item.kind == "prompt" and item.roll in cited
        if not (prompted or member.role == "gm" or includes(outcome.audience, member.id)):
            continue
        item.outcome = f"{reader.member.name} narrated the outcome"
        if item.kind == "ruling" and member.id != reader.member.id:
            askers.add(member)
    notices.tell(askers, "answer", outcome)


def ensure_open(item: DeskItem) -> None:
    if item.outcome:
        raise Conflict(f"This has been dealt with: {item.outcome}.")


def ensure_seen(post: Post, seen: str | None) -> None:
    """Nobody should pass words that they have not read."""
    if seen and seen.partition(".")[0] != post.latest_id:
        raise Conflict("This post was changed after you read it. Read it again first.")


def dismiss(reader: Reader, item: DeskItem, reason: str = "", seen: str | None = None) -> None:
    """Lets something stand. The reason reaches whoever asked, through the log."""
    with writing(reader, even_archived=True):
        access.ensure_gm(reader)
        ensure_open(item)
        if item.kind == "approval":
            raise Conflict("A held post must be approved, returned or hidden.")
        post = db.session.get_one(Post, item.post_id)
        if seen and seen != version(item, post):
            raise Conflict("This post, or the note on it, was changed after you read it. Read it again first.")
        item.outcome = f"{reader.member.name} let it stand"
        act = {"reworded": "accepted new wording", "flag": "looked at a flag", "ruling": "ruled"}.get(item.kind)
        if not act and not reason:
            return
        about = access.roll(reader, item.roll) if item.roll else post
        told = only([item.member_id]) if reason or item.kind in REQUESTS else GMS
        record(reader, act or "ruled", text.reason(reason), about, told)
