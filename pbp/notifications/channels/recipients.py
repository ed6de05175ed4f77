"""What is still worth sending to somebody, by their access and their choices at this moment."""

from collections.abc import Collection

from sqlalchemy import ColumnElement

from pbp import access
from pbp.effects import preferences
from pbp.models import Notice, Outgoing, User, db
from pbp.models.notices import TOPIC_OF
from pbp.models.waits import NoticeLevel
from pbp.notifications import inbox
from pbp.notifications.inbox import NoticeView


def messages_for(row: Outgoing, topics: Collection[str], which: ColumnElement[bool], limit: int) -> list[NoticeView]:
    """The unseen notices on these topics for a row's user: up to `limit` from each campaign, oldest first."""
    user = db.session.get(User, row.user_id)
    if user is None or user.suspended:
        return []
    messages = []
    for reader in access.readers(user.id):
        if row.campaign_id not in (None, reader.campaign.id):
            continue
        if preferences.presence(reader.member.id).level == NoticeLevel.NONE:
            continue
        for message in reversed(inbox.read(reader, which, limit=limit)):
            if not message.seen and TOPIC_OF[message.kind] in topics:
                messages.append(message)
    return messages


def message_for(row: Outgoing, topics: Collection[str]) -> NoticeView | None:
    """The notice that a row names, if it is still worth sending."""
    messages = messages_for(row, topics, Notice.id == row.subject["notice"], 1)
    return messages[0] if messages else None
