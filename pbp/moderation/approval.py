"""A GM's answer to a held post: approving it, or returning it to its author."""

from itertools import pairwise

from sqlalchemy import select

from pbp import text
from pbp.access import Reader
from pbp.effects import notices, outbox
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict
from pbp.locking import moderating
from pbp.models import DeskItem, Member, Post, Revision, db, now
from pbp.models.audience import EVERYONE, either, only
from pbp.models.kinds import DeskKind, Review
from pbp.models.notices import NoticeKind
from pbp.moderation import desk
from pbp.moderation.releasing import release_attached, release_rolls
from pbp.posts import audience_limits, cards
from pbp.posts.cards import PostChange, RollChange
from pbp.posts.publishing import republish
from pbp.posts.redaction import all_rolls, document_of, noticing
from pbp.posts.writing.commit import mark_edited


def approve(reader: Reader, post: Post, reason: str = "", seen: str | None = None) -> None:
    """Publishes a held post or edit, with its rolls and whatever was attached to it meanwhile.

    `seen` is the version that the GM read.
    """
    with moderating(reader) as clock:
        _ensure_held(post, seen)
        earlier_id = post.approved_id
        outbox.queue_news(reader, post, is_new=earlier_id is None)
        if earlier_id is None:
            post.position = clock
            post.created_at = now()
        else:
            audience_limits.publish_new_words(post)
        db.session.get_one(Revision, post.latest_id).approved = True
        post.approved_id = post.latest_id
        post.review = None
        post.review_note = ""
        # One that is attached to a held post goes on waiting for that.
        waits_for_parent = post.early_readers is not None
        released = [] if waits_for_parent else release_rolls(post)

        noticed_by = EVERYONE
        if earlier_id:
            noticed_by = noticing(document_of(earlier_id), document_of(post.latest_id), all_rolls(post))
            mark_edited(post, noticed_by)
            for roll in released:
                noticed_by = either(noticed_by, roll.audience)
        _credit_gms(post)

        author = only([post.member_id])
        close_items(reader, post, "approved it", [DeskKind.APPROVAL])
        record(reader, "approved a post", text.reason(reason), post, author)
        cards.posts_changed(reader, [post.id], PostChange.APPROVED)
        republish(reader, post, either(noticed_by, author))
        for roll in released:
            cards.roll_changed(reader, roll, RollChange.APPROVED)
        release_attached(reader, post, has_moved=earlier_id is None)


def return_post(reader: Reader, post: Post, reason: str, seen: str | None = None) -> None:
    """Returns a held post to its author, who may revise the words and keeps the dice."""
    with moderating(reader):
        _ensure_held(post, seen)
        post.review = Review.RETURNED
        post.review_note = text.reason(reason, required=True)
        author = only([post.member_id])
        close_items(reader, post, "returned it", [DeskKind.APPROVAL])
        notices.notify([db.session.get_one(Member, post.member_id)], NoticeKind.RETURNED, post)
        record(reader, "returned a post", post.review_note, post, author)
        republish(reader, post, author)


def _credit_gms(post: Post) -> None:
    """Tells whoever reads words that a GM changed while the post waited, whoever wrote last."""
    revisions = db.session.scalars(select(Revision).filter_by(post_id=post.id).order_by(Revision.clock))
    for before, after in pairwise(revisions.all()):
        was_held = not after.approved or after.id == post.approved_id
        if was_held and after.member_id != post.member_id:
            noticed_by = noticing(document_of(before.id), document_of(after.id), all_rolls(post))
            mark_edited(post, noticed_by, is_by_gm=True)


def _ensure_held(post: Post, seen: str | None) -> None:
    """Refuses a post that does not wait for approval, or whose words the GM has not read."""
    if post.review != Review.HELD or post.hidden_reason is not None:
        outcomes = select(DeskItem.outcome).filter_by(post_id=post.id, kind=DeskKind.APPROVAL)
        outcome = db.session.scalar(outcomes.order_by(DeskItem.clock.desc()).limit(1))
        what_happened = f": {outcome}" if outcome else ""
        raise Conflict(f"This post is not waiting for approval{what_happened}.")
    desk.ensure_version_read(post, seen)
