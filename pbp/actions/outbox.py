"""Leaving work for the background, always within the caller's transaction."""

import threading
from datetime import datetime

from sqlalchemy import event, insert
from sqlalchemy.orm import Session

from pbp import markup
from pbp.access import Reader
from pbp.models import Outgoing, Post, Scene, db, now
from pbp.models.audience import EVERYONE
from pbp.models.base import Json

# Rung when this process has committed work, so that it is begun without waiting for the next look.
bell = threading.Event()

_QUEUE = insert(Outgoing)


def queue(
    channel: str,
    subject: Json,
    *,
    campaign_id: str | None = None,
    user_id: str | None = None,
    line: str | None = None,
    due_at: datetime | None = None,
) -> None:
    row = {"channel": channel, "subject": subject, "campaign_id": campaign_id, "user_id": user_id, "line": line}
    db.session.connection().execute(_QUEUE, row | {"due_at": due_at or now()})
    db.session.info["queued"] = True


@event.listens_for(db.session, "after_commit")
def _ring(session: Session) -> None:
    if session.info.pop("queued", False):
        bell.set()


def _news() -> Json:
    news: Json = db.session.info.setdefault("news", {})
    return news


def note_post(post: Post, is_new: bool = False) -> None:
    """Somebody may need to hear of this post. Who does is worked out in the background."""
    posts = _news().setdefault("posts", {})
    posts[post.id] = is_new or posts.get(post.id, False)


def note_waits() -> None:
    """Whose move it is may have changed."""
    _news()["waits"] = True


def stir(reader: Reader) -> None:
    """For a write that begins no wait, but could end or alter one."""
    if reader.campaign.has_waits:
        note_waits()


def posted(reader: Reader, scene: Scene, post: Post, document: markup.Document) -> None:
    """Notes nothing for a post that can concern nobody in particular."""
    addressed = post.reply_to or post.circle != EVERYONE or document.whisper is not None or "@" in document.source
    if addressed or post.review or reader.campaign.followed:
        note_post(post, is_new=True)
    if scene.round_id or post.has_calls or reader.campaign.has_waits:
        note_waits()


def changed(reader: Reader, post: Post, document: markup.Document) -> None:
    if post.review == "held" or "@" in document.source:
        note_post(post)
    if post.has_calls or reader.campaign.has_waits:
        note_waits()


def send_news(reader: Reader) -> None:
    """All that a write has noted becomes one row."""
    if news := db.session.info.pop("news", None):
        queue("news", news | {"by": reader.member.id}, campaign_id=reader.campaign.id)
