from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, Created, Flag, Id, MemberId, PostId, part_of

TOPICS = {
    "moves": "My move: turns, called rolls, defences, reminders and returned posts",
    "mentions": "Mentions, whispers, replies, and being named as a helper",
    "running": "As a GM: posts to approve, pauses, missed deadlines and absences",
    "posts": "Every post, in campaigns that I follow",
}
TOPIC_OF = {
    **dict.fromkeys(("awaited", "reminder", "skipped", "returned"), "moves"),
    **dict.fromkeys(("mention", "whisper", "reply", "answer", "helped"), "mentions"),
    **dict.fromkeys(("held", "overdue", "away", "paused"), "running"),
    "post": "posts",
}
MAIL_TIMES = {"at-once": "At once", "daily": "In one digest a day", "never": "Never"}
# Those that may still wait on their member. A query uses their index only if it has these very words.
MAY_WAIT = text("(kind = 'returned' OR NOT seen AND kind IN ('mention', 'whisper', 'helped', 'paused'))")


class Notice(Base):
    """Something that a member should hear of. It holds no text: what it says is read through the filter."""

    __tablename__ = "notices"
    __table_args__ = (
        Index(None, "member_id", "created_at"),
        Index("ix_notices_may_wait", "member_id", "created_at", sqlite_where=MAY_WAIT, postgresql_where=MAY_WAIT),
        Index(None, "post_id"),
        Index(None, "wait_id"),
    )

    id: Mapped[Id]
    member_id: Mapped[MemberId]
    kind: Mapped[str]
    post_id: Mapped[PostId | None]
    wait_id: Mapped[str | None] = mapped_column(part_of("waits.id"))
    scene_id: Mapped[str | None] = mapped_column(part_of("scenes.id"), index=True)  # of a pause
    roll: Mapped[int | None]
    seen: Mapped[Flag]
    # It came of a change to its post, so having read that far in the scene does not count as seeing it.
    late: Mapped[Flag]
    # Whether it has been handed to the channels that its member chose, and whether it waits for their digest.
    routed: Mapped[Flag]
    for_digest: Mapped[Flag]
    created_at: Mapped[Created]


class Choices(Base):
    """What reaches somebody outside the app."""

    __tablename__ = "choices"

    user_id: Mapped[str] = mapped_column(part_of("users.id"), primary_key=True)
    email: Mapped[list[str]]
    push: Mapped[list[str]]
    mail_time: Mapped[str]
    # In UTC.
    digest_hour: Mapped[int]
