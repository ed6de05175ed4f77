"""What is still worth sending to somebody, by their access and their choices at this moment."""

from collections.abc import Collection

from sqlalchemy import ColumnElement

from pbp import access
from pbp.effects import preferences
from pbp.models import Notice, Outgoing, User, db
from pbp.models.notices import TOPIC_OF
from pbp.notifications import inbox
from pbp.notifications.inbox import NoticeView


def messages_for(row: Outgoing, topics: Collection[str], which: ColumnElement[bool], limit: int) -> list[NoticeView]:
    user = db.session.get(User, row.user_id)
    return [
        message
        for reader in (access.readers(user.id) if user and not user.suspended else ())
        if row.campaign_id in (None, reader.campaign.id) and preferences.presence(reader.member.id).level != "none"
        for message in reversed(inbox.read(reader, which, limit=limit))
        if not message.seen and TOPIC_OF[message.kind] in topics
    ]


def message_for(row: Outgoing, topics: Collection[str]) -> NoticeView | None:
    return next(iter(messages_for(row, topics, Notice.id == row.subject["notice"], 1)), None)
