"""What is still worth sending to somebody, by their access and their choices at this moment."""

from collections.abc import Collection

from sqlalchemy import ColumnElement

from pbp import access
from pbp.models import Notice, Outgoing, User, db
from pbp.models.notices import TOPIC_OF
from pbp.reading import notices, waits
from pbp.reading.notices import Message


def messages_for(row: Outgoing, topics: Collection[str], which: ColumnElement[bool], limit: int) -> list[Message]:
    user = db.session.get(User, row.user_id)
    return [
        message
        for reader in (access.readers(user.id) if user and not user.suspended else ())
        if row.campaign_id in (None, reader.campaign.id) and waits.presence(reader.member.id).level != "none"
        for message in reversed(notices.read(reader, which, limit=limit))
        if not message.seen and TOPIC_OF[message.kind] in topics
    ]


def message_for(row: Outgoing, topics: Collection[str]) -> Message | None:
    return next(iter(messages_for(row, topics, Notice.id == row.subject["notice"], 1)), None)
