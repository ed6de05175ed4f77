"""Uploaded pictures, and the texts that hold them."""

from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, CampaignId, Created, Id, MemberId, PostId, part_of


class Picture(Base):
    """An uploaded picture, for posts and notes."""

    __tablename__ = "pictures"

    id: Mapped[Id]
    campaign_id: Mapped[CampaignId] = mapped_column(index=True)
    member_id: Mapped[MemberId] = mapped_column(index=True)
    width: Mapped[int]
    height: Mapped[int]
    created_at: Mapped[Created]
    webp: Mapped[bytes] = mapped_column(deferred=True)


class PictureUse(Base):
    """A post or a note into which a picture's uploader put it. Only these can show it to others."""

    __tablename__ = "picture_uses"

    id: Mapped[Id]
    picture_id: Mapped[str] = mapped_column(part_of("pictures.id"), index=True)
    post_id: Mapped[PostId | None] = mapped_column(index=True)
    note_id: Mapped[str | None] = mapped_column(part_of("notes.id"), index=True)
