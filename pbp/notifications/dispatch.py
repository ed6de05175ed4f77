"""Takes rows from the outbox, on any number of processes at once."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from itertools import takewhile

from gevent import Timeout, monkey
from sqlalchemy import bindparam, delete, exists, or_, select, update
from sqlalchemy.orm import aliased

from pbp.db.session import fetch, transaction
from pbp.effects import preferences
from pbp.locking import advance_clock
from pbp.models import Campaign, Outgoing, Post, db, now
from pbp.models.base import Json
from pbp.notifications import news
from pbp.notifications.channels import discord, mail, push
from pbp.notifications.channels.errors import RetryLater, Undeliverable
from pbp.turns import deadlines

SENDERS: dict[str, Callable[[Outgoing], None]] = {"email": mail.send, "push": push.send, "discord": discord.send}
LONGEST_TRY = 60
# Longer than any try, so that a row comes back only when the process that took it has died.
LEASE = timedelta(minutes=2)
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=30), timedelta(hours=1)
PATIENCE = timedelta(days=3)
MAX_NEWS_AT_ONCE = 50

_ahead = aliased(Outgoing)
_READY = (
    Outgoing.due_at <= bindparam("now"),
    or_(Outgoing.line.is_(None), ~exists().where(_ahead.line == Outgoing.line, _ahead.id < Outgoing.id)),
)
_CHANNELS = select(Outgoing.channel).where(*_READY).distinct()
_NEXT = select(Outgoing).where(*_READY, Outgoing.channel == bindparam("channel")).order_by(Outgoing.id).limit(1)

log = logging.getLogger(__name__)


def ready() -> list[str]:
    """The channels that have work. This one read is all that an idle server does."""
    return [row.channel for row in fetch(_CHANNELS, {"now": now()}) if row.channel != "email" or preferences.has_mail()]


def take_one(channel: str) -> bool:
    """Returns whether there was anything to do."""
    db.session.close()
    row = db.session.scalar(_NEXT, {"now": now(), "channel": channel})
    if row is None:
        return False
    db.session.expunge(row)
    if channel != "news" and not _lease(row):
        return True
    try:
        (_follow_up if channel == "news" else _send)(row)
    except Exception as error:
        db.session.rollback()
        _failed(row, error)
    return True


def _same(row: Outgoing) -> dict[str, object]:
    """Matches nothing once another process has taken the row."""
    return {"id": row.id, "due_at": row.due_at, "channel": row.channel}


def _remove(row: Outgoing) -> bool:
    return bool(fetch(delete(Outgoing).filter_by(**_same(row)).returning(Outgoing.id)))


def _lease(row: Outgoing) -> bool:
    until = now() + LEASE
    with transaction():
        taken = fetch(update(Outgoing).filter_by(**_same(row)).values(due_at=until).returning(Outgoing.id))
    row.due_at = until
    return bool(taken)


def _send(row: Outgoing) -> None:
    # A socket's own timeout starts again with every byte that trickles in.
    with Timeout(LONGEST_TRY, RetryLater("no answer in time")) if monkey.is_module_patched("socket") else nullcontext():
        SENDERS[row.channel](row)
    with transaction():
        _remove(row)


def _follow_up(row: Outgoing) -> None:
    """The row goes in the transaction that does its work, so that happens exactly once."""
    with transaction():
        # The campaign's lock comes before the row's, as it does for every writer.
        campaign = db.session.get(Campaign, row.campaign_id, with_for_update={"key_share": True})
        if campaign is None or not _remove(row):
            return
        posts: dict[str, bool] = {}
        waits = False
        for subject in (row.subject, *_take_following(row)):
            for post_id, is_new in subject.get("posts", {}).items():
                posts[post_id] = is_new or posts.get(post_id, False)
            waits = waits or "waits" in subject
        advance_clock(campaign, invalidates=waits)
        for post_id, is_new in posts.items():
            if post := db.session.get(Post, post_id):
                news.notify_of_post(campaign, post, is_new)
        if waits:
            deadlines.review(campaign, row.subject.get("by"))


def _take_following(row: Outgoing) -> list[Json]:
    """Removes the news that the same member left right after a row, and returns it. So waits are reviewed once."""
    later = select(Outgoing.id, Outgoing.subject).where(
        *_READY, Outgoing.campaign_id == row.campaign_id, Outgoing.channel == "news", Outgoing.id > row.id
    )
    rows = fetch(later.order_by(Outgoing.id).limit(MAX_NEWS_AT_ONCE), {"now": now()})
    taken = list(takewhile(lambda other: other.subject.get("by") == row.subject.get("by"), rows))
    if taken:
        db.session.execute(delete(Outgoing).where(Outgoing.id.in_([other.id for other in taken])))
    return [other.subject for other in taken]


def _failed(row: Outgoing, error: Exception) -> None:
    asked = error.seconds if isinstance(error, RetryLater) else None
    hopeless = isinstance(error, Undeliverable) or (row.channel != "news" and now() - row.created_at > PATIENCE)
    if asked is None or hopeless:
        fate = "is dropped" if hopeless else "will be tried again"
        expected = isinstance(error, RetryLater | Undeliverable)
        log.warning("Outgoing %s %s: %s", row.channel, fate, error, exc_info=None if expected else error)
    pause = min(FIRST_PAUSE * 2 ** min(row.attempts, 10), LONGEST_PAUSE)
    due_at = now() + (pause if asked is None else timedelta(seconds=max(asked, 1)))
    with transaction():
        if hopeless:
            _remove(row)
        else:
            db.session.execute(
                update(Outgoing).filter_by(**_same(row)).values(attempts=row.attempts + 1, due_at=due_at)
            )
