"""Notes and handouts."""

from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.audience import EVERYONE, GMS, Audience
from pbp.models.base import Base, CampaignId, Flag, Id, Json, MemberId


class Note(Base):
    """A page of notes, or a handout."""

    __tablename__ = "notes"

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId] = mapped_column(index=True)
    member_id: Mapped[MemberId]
    title: Mapped[str]
    # Parsed like a post, so it may hold private passages.
    document: Mapped[Json]
    gm_only: Mapped[Flag]

    @property
    def audience(self) -> Audience:
        """Who may open the note. Its passages may be more private."""
        return GMS if self.gm_only else EVERYONE
