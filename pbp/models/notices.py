from sqlalchemy import Index
from sqlalchemy.orm import Mapped

from pbp.models.base import Base, Created, Flag, Id, MemberId, PostId


class Notice(Base):
    """Something that a member should hear of. It holds no text: what it says is read through the filter."""

    __tablename__ = "notices"
    __table_args__ = (Index(None, "member_id", "seen"), Index(None, "post_id"))

    id: Mapped[Id]
    member_id: Mapped[MemberId]
    kind: Mapped[str]
    post_id: Mapped[PostId]
    roll: Mapped[int | None]
    seen: Mapped[Flag]
    created_at: Mapped[Created]
