"""Storing a notice for a member, and queueing it for the channels that they chose."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import select

from pbp.db.session import add
from pbp.effects import outbox, preferences
from pbp.models import Member, Notice, Outgoing, Post, Wait, db, now
from pbp.models.notices import TOPIC_OF


def tell(members: Iterable[Member], kind: str, about: Post | Wait, late: bool = False) -> None:
    """Within the caller's transaction."""
    subject = {"post_id" if isinstance(about, Post) else "wait_id": about.id}
    for member in members:
        route(member, add(Notice(member_id=member.id, kind=kind, late=late, **subject)))


def route(member: Member, notice: Notice) -> None:
    notice.routed = True
    presence, topic = preferences.presence(member.id), TOPIC_OF[notice.kind]
    if not member.user_id or presence.level == "none" or (notice.wait_id and preferences.away_until(presence)):
        return
    chosen, user_id, campaign_id = preferences.choices(member.user_id), member.user_id, member.campaign_id
    for device in preferences.devices(user_id) if topic in chosen.push else ():
        outbox.queue("push", {"notice": notice.id, "device": device.id}, campaign_id=campaign_id, user_id=user_id)
    if topic in chosen.email and preferences.has_mail() and preferences.mailbox(user_id).address:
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
