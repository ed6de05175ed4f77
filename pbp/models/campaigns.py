from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.audience import EVERYONE, GMS, Audience
from pbp.models.base import Base, CampaignId, Created, Flag, Id, Json, MemberId, now

ROLES = {"player": "Player", "gm": "GM", "spectator": "Spectator"}


class Campaign(Base):
    __tablename__ = "campaigns"

    id: Mapped[Id]
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    rules: Mapped[str]
    options: Mapped[Json] = mapped_column(default=dict)
    # Every write ticks the clock, which is also how it locks the campaign. Posts are ordered by it.
    clock: Mapped[int] = mapped_column(default=0)
    # The clock at the last write that may have invalidated what another request had read.
    invalidated_at: Mapped[int] = mapped_column("shifted", default=0)
    archived: Mapped[Flag]
    # Kept so that a write knows, with no query, whether every post is sent on, and whether anybody is awaited.
    followed: Mapped[Flag]
    has_waits: Mapped[Flag]
    created_at: Mapped[Created]


class Member(Base):
    """A place at the table. It outlives leaving, because posts, rolls and audiences name it."""

    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("user_id", "campaign_id"),)

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId] = mapped_column(index=True)
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    name: Mapped[str]
    role: Mapped[str]
    is_owner: Mapped[Flag]
    muted: Mapped[Flag]
    on_approval: Mapped[Flag]
    joined_at: Mapped[Created]
    left_at: Mapped[datetime | None]
    # An imported place that waits for its person. Until then it counts as having left, so nothing is asked of it.
    unclaimed: Mapped[Flag]
    # The member who took over all that this place had. The ledger goes on naming this one.
    successor_id: Mapped[str | None]


class Invite(Base):
    __tablename__ = "invites"

    code: Mapped[str] = mapped_column(primary_key=True)
    campaign_id: Mapped[CampaignId] = mapped_column(index=True)
    member_id: Mapped[MemberId]
    role: Mapped[str]
    # An unclaimed member whose place this link gives, to the first person who uses it.
    placeholder_id: Mapped[str | None] = mapped_column("place_id")
    # Members who lost a role or left after it was made, and whose role it therefore cannot raise.
    barred: Mapped[Audience] = mapped_column(default=GMS, server_default=EVERYONE)
    uses: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Created]
    expires_at: Mapped[datetime]

    @property
    def is_open(self) -> bool:
        return self.expires_at > now()


class Transfer(Base):
    """A campaign on its way in or out, as every process sees it. The one at work keeps `alive_at` fresh."""

    __tablename__ = "transfers"

    id: Mapped[Id]
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    # "reading", "ready", "writing", then "done" or "failed".
    state: Mapped[str]
    # The hidden campaign, which is removed unless this ends as done.
    unfinished: Mapped[str | None]
    step: Mapped[str] = mapped_column(default="")
    percent: Mapped[int] = mapped_column(default=0)
    summary: Mapped[Json] = mapped_column(default=dict)
    choices: Mapped[Json] = mapped_column(default=dict)
    message: Mapped[str] = mapped_column(default="")
    alive_at: Mapped[Created]
