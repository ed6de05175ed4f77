"""What a hand-over needs to know of a player who has left."""

from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, MemberId, SceneId


class PastSeat(Base):
    """A seat that a member had on leaving the campaign. It opens nothing, but can follow their character."""

    __tablename__ = "past_seats"

    scene_id: Mapped[SceneId] = mapped_column(primary_key=True)
    member_id: Mapped[MemberId] = mapped_column(primary_key=True, index=True)
    since: Mapped[int]
