from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, CampaignId, Json, MemberId, Serial


class Outgoing(Base):
    """A message to send. It names its subject and holds no text: access is decided when it leaves."""

    __tablename__ = "outbox"

    id: Mapped[Serial]
    campaign_id: Mapped[CampaignId | None]
    member_id: Mapped[MemberId | None]
    channel: Mapped[str]
    subject: Mapped[Json]
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime] = mapped_column(index=True)
