"""Uploading pictures, and keeping track of the texts that hold them."""

from sqlalchemy import delete, exists, select

from pbp import access, markup, text
from pbp.access import Reader
from pbp.db.pacing import run_in_thread
from pbp.db.session import add
from pbp.errors import Refusal
from pbp.locking import writing
from pbp.media import webp
from pbp.models import Note, Picture, PictureUse, Post, db

# Of a member's pictures that nothing holds, only the newest are kept.
MAX_UNUSED = 30


def upload(reader: Reader, file: bytes, alt: str) -> markup.Picture:
    access.ensure_player(reader)
    missing = "Describe the picture, for those who cannot see it."
    alt = text.line(alt, "alt", 300, missing)
    if not any(map(str.isalnum, alt)):
        raise Refusal(missing, field="alt")
    encoded = run_in_thread(webp.fitted, file)
    if isinstance(encoded, Refusal):
        raise encoded
    with writing(reader):
        access.ensure_player(reader)
        unused = select(Picture.id).where(
            Picture.member_id == reader.member.id, ~exists().where(PictureUse.picture_id == Picture.id)
        )
        oldest = db.session.scalars(unused.order_by(Picture.created_at.desc()).offset(MAX_UNUSED - 1)).all()
        db.session.execute(delete(Picture).where(Picture.id.in_(oldest)))
        picture = add(Picture(campaign_id=reader.campaign.id, member_id=reader.member.id, **encoded._asdict()))
        return markup.Picture(picture.id, picture.width, picture.height, alt)


def attach_to_text(reader: Reader, place: Post | Note, document: markup.Document) -> None:
    """Within the caller's transaction: lets a text show the pictures that its writer uploaded."""
    held = {each.id for each in document.pictures}
    column = PictureUse.note_id if isinstance(place, Note) else PictureUse.post_id
    if isinstance(place, Note):
        # A post's earlier versions go on showing theirs, but a note has none.
        db.session.execute(delete(PictureUse).where(column == place.id, PictureUse.picture_id.not_in(held)))
    if held:
        hung = exists().where(PictureUse.picture_id == Picture.id, column == place.id)
        new = select(Picture.id).where(Picture.id.in_(held), Picture.member_id == reader.member.id, ~hung)
        for picture_id in db.session.scalars(new).all():
            add(PictureUse(picture_id=picture_id, **{column.key: place.id}))


def erase(post: Post) -> None:
    """Within the caller's transaction: destroys every picture that a post has held, wherever else it hangs."""
    held = select(PictureUse.picture_id).where(PictureUse.post_id == post.id)
    db.session.execute(delete(Picture).where(Picture.id.in_(held)))
