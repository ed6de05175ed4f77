"""A GM's answer to a held post."""

from sqlalchemy import select

from pbp import text
from pbp.access import Reader
from pbp.actions import desk
from pbp.actions.base import moderating, record, republish, settle
from pbp.actions.posts import note_edit
from pbp.errors import Conflict
from pbp.models import DeskItem, Post, Revision, db, now
from pbp.models.audience import EVERYONE, either, only
from pbp.reading.filter import all_rolls, document_of


def approve(reader: Reader, post: Post, reason: str = "", seen: str | None = None) -> None:
    """`seen` is the version that the GM read."""
    with moderating(reader) as clock:
        _ensure_held(post, seen)
        revision = db.session.get_one(Revision, post.latest_id)
        noticed = EVERYONE
        if post.approved_id:
            before, after = document_of(post.approved_id), document_of(revision.id)
            noticed = either(note_edit(post, before, after, revision.member_id, EVERYONE), only([post.member_id]))
        else:
            post.position, post.created_at = clock, now()
            if post.gm_edited_for:
                # Readers never saw the author's own words, and should know that these are not quite theirs.
                first = db.session.scalars(select(Revision.id).filter_by(post_id=post.id).order_by(Revision.clock))
                note_edit(post, document_of(first.all()[0]), document_of(revision.id), reader.member.id, EVERYONE)
        for roll in all_rolls(post):
            if roll.held_for is not None:
                roll.audience, roll.held_for = roll.held_for, None
                noticed = either(noticed, roll.audience)
                if roll.scene_id == post.scene_id:
                    roll.position = post.position
        revision.approved = True
        post.approved_id, post.review, post.review_note = revision.id, None, ""
        settle(reader, post, "approved it", ["approval"])
        record(reader, "approved a post", text.reason(reason), post, only([post.member_id]))
        republish(reader, post, noticed)


def send_back(reader: Reader, post: Post, reason: str, seen: str | None = None) -> None:
    """Returns a post to its author, who may revise the words and keeps the dice."""
    with moderating(reader):
        _ensure_held(post, seen)
        post.review, post.review_note = "returned", text.reason(reason, required=True)
        settle(reader, post, "returned it", ["approval"])
        record(reader, "returned a post", post.review_note, post, only([post.member_id]))
        republish(reader, post, only([post.member_id]))


def _ensure_held(post: Post, seen: str | None) -> None:
    if post.review != "held" or post.hidden_reason is not None:
        items = select(DeskItem.outcome).filter_by(post_id=post.id, kind="approval").order_by(DeskItem.clock.desc())
        outcome = db.session.scalar(items.limit(1))
        raise Conflict(f"This post is not waiting for approval{f': {outcome}' if outcome else ''}.")
    desk.ensure_seen(post, seen)
