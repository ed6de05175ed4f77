"""A GM's answer to a held post."""

from itertools import pairwise

from sqlalchemy import select

from pbp import access, text
from pbp.access import Reader
from pbp.effects import notices, outbox
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict
from pbp.locking import advance_clock, moderating
from pbp.models import DeskItem, Member, Post, Revision, db, now
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, only
from pbp.models.kinds import Review
from pbp.moderation import desk
from pbp.posts import audience_limits, cards
from pbp.posts.cards import PostChange, RollChange
from pbp.posts.publishing import republish
from pbp.posts.redaction import all_rolls, document_of, noticing


def approve(reader: Reader, post: Post, reason: str = "", seen: str | None = None) -> None:
    """`seen` is the version that the GM read."""
    with moderating(reader) as clock:
        _ensure_held(post, seen)
        revision = db.session.get_one(Revision, post.latest_id)
        outbox.queue_news(reader, post, is_new=post.approved_id is None)
        is_first = post.approved_id is None
        if is_first:
            post.position, post.created_at = clock, now()
        else:
            audience_limits.publish_new_words(post)
        waited = [roll for roll in all_rolls(post) if roll.held_for is not None]
        opened = _unseal(post)
        noticed = either(_mark_edited(post), opened) if post.approved_id else EVERYONE
        _credit_gms(post)
        revision.approved = True
        post.approved_id, post.review, post.review_note = revision.id, None, ""
        close_items(reader, post, "approved it", ["approval"])
        record(reader, "approved a post", text.reason(reason), post, only([post.member_id]))
        cards.posts_changed(reader, [post.id], PostChange.APPROVED)
        republish(reader, post, either(noticed, only([post.member_id])))
        for roll in waited:
            cards.roll_changed(reader, roll, RollChange.APPROVED)
        if is_first:
            _bring_attached(reader, post)


def _bring_attached(reader: Reader, parent: Post) -> None:
    """Puts the outcomes and added rolls of a newly approved post after it, and opens those that waited for it."""
    attached = select(Post).where(Post.reply_to == parent.id, Post.attached, Post.approved_id.is_not(None))
    for post in db.session.scalars(attached.order_by(Post.position)).all():
        if post.scene_id == parent.scene_id:
            post.position = advance_clock(reader.campaign)
            post.created_at = now()
        waited = []
        if post.early_readers is not None:
            post.early_readers = None
            waited = [roll for roll in all_rolls(post) if roll.held_for is not None]
            _unseal(post)
            outbox.queue_news(reader, post, is_new=True)
        republish(reader, post)
        for roll in waited:
            cards.roll_changed(reader, roll, RollChange.APPROVED)


def return_post(reader: Reader, post: Post, reason: str, seen: str | None = None) -> None:
    """Returns a post to its author, who may revise the words and keeps the dice."""
    with moderating(reader):
        _ensure_held(post, seen)
        post.review, post.review_note = "returned", text.reason(reason, required=True)
        close_items(reader, post, "returned it", ["approval"])
        notices.tell([db.session.get_one(Member, post.member_id)], "returned", post)
        record(reader, "returned a post", post.review_note, post, only([post.member_id]))
        republish(reader, post, only([post.member_id]))


def _unseal(post: Post) -> Audience:
    """Opens the rolls that waited with a post, and returns who can see any of them."""
    opened = GMS
    for roll in all_rolls(post):
        if roll.held_for is not None:
            roll.audience, roll.held_for = roll.held_for, None
            if roll.scene_id != post.scene_id:
                # Moved while it waited: it is for those who can read both where it was rolled and where it is.
                roll.audience = both(roll.audience, access.scene_audience(roll.scene_id, roll.position))
            roll.scene_id, roll.position = post.scene_id, post.position
            opened = either(opened, roll.audience)
    return opened


def _mark_edited(post: Post) -> Audience:
    noticed = noticing(document_of(post.approved_id or post.latest_id), document_of(post.latest_id), all_rolls(post))
    post.edited_for = either(post.edited_for or GMS, noticed)
    return noticed


def _credit_gms(post: Post) -> None:
    """Whoever reads words that a GM changed while the post waited is told so, whoever wrote last."""
    revisions = db.session.scalars(select(Revision).filter_by(post_id=post.id).order_by(Revision.clock))
    for before, after in pairwise(revisions.all()):
        if not after.approved and after.member_id != post.member_id:
            noticed = noticing(document_of(before.id), document_of(after.id), all_rolls(post))
            post.edited_for = either(post.edited_for or GMS, noticed)
            post.gm_edited_for = either(post.gm_edited_for or GMS, noticed)


def _ensure_held(post: Post, seen: str | None) -> None:
    if post.review != Review.HELD or post.hidden_reason is not None:
        items = select(DeskItem.outcome).filter_by(post_id=post.id, kind="approval").order_by(DeskItem.clock.desc())
        outcome = db.session.scalar(items.limit(1))
        raise Conflict(f"This post is not waiting for approval{f': {outcome}' if outcome else ''}.")
    desk.ensure_version_read(post, seen)
