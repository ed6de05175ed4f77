"""Where each person can be reached, what they want to hear, and when they are away."""

from collections.abc import Sequence
from datetime import datetime

from flask import current_app
from sqlalchemy import select

from pbp.models import Choices, Device, Mailbox, Presence, db, now
from pbp.models.notices import TOPICS

DIGEST_HOUR = 7


def has_mail() -> bool:
    return current_app.config["PBP"].mail is not None


def choices(user_id: str) -> Choices:
    usual = {"email": list(TOPICS), "push": list(TOPICS), "mail_time": "at-once", "digest_hour": DIGEST_HOUR}
    return db.session.get(Choices, user_id) or Choices(user_id=user_id, **usual)


def mailbox(user_id: str) -> Mailbox:
    return db.session.get(Mailbox, user_id) or Mailbox(user_id=user_id, asked_at=[])


def devices(user_id: str) -> Sequence[Device]:
    return db.session.scalars(select(Device).where(Device.user_id == user_id).order_by(Device.created_at)).all()


def presence(member_id: str) -> Presence:
    return db.session.get(Presence, member_id) or Presence(member_id=member_id, orders="", level="mine")


def away_until(of: Presence | None) -> datetime | None:
    """When they will be back, if they are away now."""
    return of.away_until if of and of.away_from and of.away_until and of.away_from <= now() < of.away_until else None


def absence(member_id: str) -> Presence | None:
    """Their away dates, unless those have passed."""
    found = presence(member_id)
    return found if found.away_until and found.away_until > now() else None
