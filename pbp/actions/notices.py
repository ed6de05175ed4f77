"""Telling members things, and handing that on to the channels that they chose."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import select, update

from pbp import access
from pbp.actions import outbox
from pbp.database import add, transaction
from pbp.errors import Missing
from pbp.models import Member, Notice, Outgoing, Post, Wait, db, now
from pbp.models.notices import TOPIC_OF
from pbp.reading import channels, notices, waits


def tell(members: Iterable[Member], kind: str, about: Post | Wait, late: bool = False) -> None:
    """Within the caller's transaction."""
    subject = {"post_id" if isinstance(about, Post) else "wait_id": about.id}
    for member in members:
        route(member, add(Notice(member_id=member.id, kind=kind, late=late, **subject)))


def route(member: Member, notice: Notice) -> None:
    notice.routed = True
    presence, topic = waits.presence(member.id), TOPIC_OF[notice.kind]
    if not member.user_id or presence.level == "none" or (notice.wait_id and waits.away_until(presence)):
        return
    chosen, user_id, campaign_id = channels.choices(member.user_id), member.user_id, member.campaign_id
    for device in channels.devices(user_id) if topic in chosen.push else ():
        outbox.queue("push", {"notice": notice.id, "device": device.id}, campaign_id=campaign_id, user_id=user_id)
    if topic in chosen.email and channels.has_mail() and channels.mailbox(user_id).address:
        if chosen.mail_time == "at-once":
            outbox.queue("email", {"letter": "notice", "notice": notice.id}, campaign_id=campaign_id, user_id=user_id)
        elif chosen.mail_time == "daily":
            notice.for_digest = True
            _plan_digest(user_id, chosen.digest_hour)


def _plan_digest(user_id: str, hour: int) -> None:
    due_at = now().replace(hour=hour, minute=0, second=0, microsecond=0)
    due_at += timedelta(days=due_at <= now())
    line = f"digest {user_id}"
    if not db.session.scalar(select(Outgoing.id).filter_by(line=line, due_at=due_at).limit(1)):
        outbox.queue("email", {"letter": "digest"}, user_id=user_id, line=line, due_at=due_at)


def see(user_id: str, notice_id: str) -> notices.Message:
    for reader in access.readers(user_id):
        for message in notices.read(reader, Notice.id == notice_id):
            with transaction():
                db.session.execute(update(Notice).where(Notice.id == notice_id).values(seen=True))
            return message
    raise Missing


def see_all(user_id: str) -> None:
    """Spares what they cannot see yet, such as their help in a post that waits for approval."""
    theirs = Notice.member_id.in_(select(Member.id).where(Member.user_id == user_id))
    with transaction():
        db.session.execute(update(Notice).where(theirs, Notice.routed, ~Notice.seen).values(seen=True))
