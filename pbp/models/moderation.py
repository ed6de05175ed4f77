"""The GMs' desk, the moderation log, and a table's lines and veils."""

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.audience import EVERYONE, Audience
from pbp.models.base import Base, CampaignId, Created, Id, MemberId, PostId


class DeskItem(Base):
    """Something about a post that waits for a GM. Its `kind` is a `DeskKind`."""

    __tablename__ = "desk_items"
    __table_args__ = (Index(None, "campaign_id", "outcome"), Index(None, "post_id"), Index(None, "member_id"))

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId]
    kind: Mapped[str]
    post_id: Mapped[PostId]
    # The ledger number of the roll that it concerns, if any.
    roll: Mapped[int | None]
    # Who asked, for a flag or a ruling. Otherwise the post's author.
    member_id: Mapped[MemberId]
    note: Mapped[str] = mapped_column(default="")
    clock: Mapped[int]
    created_at: Mapped[Created]
    # How it was closed, as a sentence for a second GM who comes too late.
    outcome: Mapped[str | None]


class LogLine(Base):
    """One act of moderation. A player sees it when they are in its audience and can see what it concerns."""

    __tablename__ = "log_lines"
    __table_args__ = (
        Index(None, "campaign_id", "clock"),
        Index(None, "member_id"),
        Index(None, "from_scene_id", sqlite_where=text("from_scene_id IS NOT NULL")),
        Index(None, "to_scene_id", sqlite_where=text("to_scene_id IS NOT NULL")),
    )

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId]
    clock: Mapped[int]
    member_id: Mapped[MemberId]
    # What was done, as the words that follow the member's name.
    act: Mapped[str]
    reason: Mapped[str]
    scene_id: Mapped[str | None]
    post_id: Mapped[str | None]
    roll: Mapped[int | None]
    # The two ends of a move. Each is named only to those who can see it.
    from_scene_id: Mapped[str | None] = mapped_column(ForeignKey("scenes.id", ondelete="SET NULL"))
    to_scene_id: Mapped[str | None] = mapped_column(ForeignKey("scenes.id", ondelete="SET NULL"))
    audience: Mapped[Audience] = mapped_column(default=EVERYONE)
    created_at: Mapped[Created]


class Boundary(Base):
    """A safety limit: a `line` (left out of the story) or a `veil` (kept off screen).

    It has no author, no time and no row number that would tell when it was added.
    """

    __tablename__ = "boundaries"
    __table_args__ = ({"sqlite_with_rowid": False},)

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId] = mapped_column(index=True)
    kind: Mapped[str]
    text: Mapped[str]
