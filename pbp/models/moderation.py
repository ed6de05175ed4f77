from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.audience import EVERYONE, Audience
from pbp.models.base import Base, CampaignId, Created, Id, MemberId, PostId


class DeskItem(Base):
    """Something that waits for a GM.

    Its kind is `approval`, `reworded`, `flag` or `ruling`; or, from play, an answered `call`, a `contest` to
    settle or a `prompt` for narrating a roll.
    """

    __tablename__ = "desk_items"
    __table_args__ = (Index(None, "campaign_id", "outcome"), Index(None, "post_id"), Index(None, "member_id"))

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId]
    kind: Mapped[str]
    post_id: Mapped[PostId]
    roll: Mapped[int | None]
    member_id: Mapped[MemberId]
    note: Mapped[str] = mapped_column(default="")
    clock: Mapped[int]
    created_at: Mapped[Created]
    # How it was closed, as a sentence for a second GM who comes too late.
    outcome: Mapped[str | None]


class LogLine(Base):
    """One act of moderation. A player sees it when they are in its audience and can see what it concerns."""

    __tablename__ = "log_lines"
    __table_args__ = (Index(None, "campaign_id", "clock"), Index(None, "member_id"))

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId]
    clock: Mapped[int]
    member_id: Mapped[MemberId]
    act: Mapped[str]
    reason: Mapped[str]
    scene_id: Mapped[str | None]
    post_id: Mapped[str | None]
    roll: Mapped[int | None]
    audience: Mapped[Audience] = mapped_column(default=EVERYONE)
    created_at: Mapped[Created]
