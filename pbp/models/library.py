"""What a table keeps beside its story: notes, pictures, unsent drafts, and its lines and veils."""

import sqlalchemy
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.audience import EVERYONE, GMS, Audience
from pbp.models.base import Base, CampaignId, Created, Flag, Id, Json, MemberId, PostId, SceneId, part_of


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


class SavedDraft(Base):
    """A member's unsent text in one composer.

    The row outlives the text, so that a device which was away can tell that it has been posted or discarded.
    """

    __tablename__ = "saved_drafts"

    scene_id: Mapped[SceneId] = mapped_column(primary_key=True)
    member_id: Mapped[MemberId] = mapped_column(primary_key=True)
    # The post whose thread it is written under. Empty for the scene's own composer.
    thread: Mapped[str] = mapped_column(primary_key=True)
    # Counts the saves, so that a device can tell whether another has saved since.
    version: Mapped[int]
    text: Mapped[str]
    # The composer's other fields, as its form sends them.
    character: Mapped[str]
    reply_to: Mapped[str]
    attached: Mapped[Flag]
    answers: Mapped[str]
    # The same for every version of these words, on every device. Empty while there are none.
    draft_id: Mapped[str] = mapped_column(server_default=sqlalchemy.text("''"))
    # The campaign's clock when they were saved.
    clock: Mapped[int] = mapped_column(server_default="0")
    # The draft that was just posted from here. The next save makes it a `PostedDraft`, which spares the post a write.
    posted_id: Mapped[str | None]
    posted_nonce: Mapped[str | None]


class PostedDraft(Base):
    """A draft that has been posted, so that no other device posts it again."""

    __tablename__ = "posted_drafts"

    member_id: Mapped[str] = mapped_column(part_of("members.id"), primary_key=True)
    draft_id: Mapped[str] = mapped_column(primary_key=True)
    # Of the revision that it became. A draft is marked before dice are thrown, when its post has no id yet.
    nonce: Mapped[str]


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
