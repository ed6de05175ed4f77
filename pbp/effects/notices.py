"""Storing a notice for a member, and queueing it for the channels that they chose."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import select

from pbp.db.session import add
from pbp.effects import outbox, preferences
from pbp.models import Member, Notice, Outgoing, Post, Wait, db, now
from pbp.models.notices import TOPIC_OF, MailTime
from pbp.models.outbox import Channel, MailKind
from pbp.models.waits import NoticeLevel


def notify(members: Iterable[Member], kind: str, about: Post | Wait, late: bool = False) -> None:
    """Stores a notice for each member and routes it, in the caller's transaction."""
    post_id = about.id if isinstance(about, Post) else None
    wait_id = about.id if isinstance(about, Wait) else None
    for member in members:
        notice = add(Notice(member_id=member.id, kind=kind, late=late, post_id=post_id, wait_id=wait_id))
        route(member, notice)


def route(member: Member, notice: Notice) -> None:
    """Queues a notice for push and e-mail, as far as its member has chosen those."""
    notice.routed = True
    user_id = member.user_id
    presence = preferences.presence(member.id)
    if not user_id or presence.level == NoticeLevel.NONE:
        return
    if notice.wait_id and preferences.away_until(presence):
        return
    topic = TOPIC_OF[notice.kind]
    chosen = preferences.choices(user_id)
    if topic in chosen.push:
        for device in preferences.devices(user_id):
            subject = {"notice": notice.id, "device": device.id}
            outbox.queue(Channel.PUSH, subject, campaign_id=member.campaign_id, user_id=user_id)
    if topic in chosen.email and preferences.has_mail() and preferences.mailbox(user_id).address:
        if chosen.mail_time == MailTime.AT_ONCE:
            subject = {"letter": MailKind.NOTICE, "notice": notice.id}
            outbox.queue(Channel.EMAIL, subject, campaign_id=member.campaign_id, user_id=user_id)
        elif chosen.mail_time == MailTime.DAILY:
            notice.for_digest = True
            _plan_digest(user_id, chosen.digest_hour)


def _plan_digest(user_id: str, hour: int) -> None:
    """Queues a person's next digest, unless it is queued already."""
    due_at = now().replace(hour=hour, minute=0, second=0, microsecond=0)
    if due_at <= now():
        due_at += timedelta(days=1)
    line = f"digest {user_id}"
    if not db.session.scalar(select(Outgoing.id).filter_by(line=line, due_at=due_at).limit(1)):
        outbox.queue(Channel.EMAIL, {"letter": MailKind.DIGEST}, user_id=user_id, line=line, due_at=due_at)
