"""Where somebody can be reached, and what they have chosen to hear."""

import hmac
from collections.abc import Sequence

from flask import current_app
from sqlalchemy import select

from pbp import access
from pbp.access import Reader
from pbp.errors import Missing
from pbp.models import Choices, Device, Mailbox, Webhook, db, now
from pbp.models.accounts import token_digest
from pbp.models.notices import TOPICS
from pbp.reading.accounts import Visitor

DIGEST_HOUR = 7


def has_mail() -> bool:
    return current_app.config["PBP"].mail is not None


def choices(user_id: str) -> Choices:
    usual = {"email": list(TOPICS), "push": list(TOPICS), "mail_time": "at-once", "digest_hour": DIGEST_HOUR}
    return db.session.get(Choices, user_id) or Choices(user_id=user_id, **usual)


def mailbox(user_id: str) -> Mailbox:
    return db.session.get(Mailbox, user_id) or Mailbox(user_id=user_id, asked_at=[])


def confirming(user_id: str, code: str) -> Mailbox:
    """Only the account's owner can confirm, so a mistyped address does not hand the account to a stranger."""
    found = mailbox(user_id)
    if not (found.confirm_by and found.confirm_by > now() and hmac.compare_digest(found.confirm_code or "", code)):
        raise Missing("This link has expired, has been used, or is for another account. Ask for a new one.")
    return found


def subscriber(code: str) -> Mailbox:
    found = db.session.scalar(select(Mailbox).where(Mailbox.unsubscribe_code == code))
    if found is None:
        raise Missing("This link is for an address that gets no e-mail from here any more.")
    return found


def devices(user_id: str) -> Sequence[Device]:
    return db.session.scalars(select(Device).where(Device.user_id == user_id).order_by(Device.created_at)).all()


def device_here(visitor: Visitor) -> Device | None:
    """The one that this very sign-in subscribed."""
    return db.session.scalar(select(Device).where(Device.credential == token_digest(visitor.token)).limit(1))


def webhook(reader: Reader) -> Webhook | None:
    access.ensure_gm(reader)
    return db.session.get(Webhook, reader.campaign.id)
