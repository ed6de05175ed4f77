"""A picture is as private as the passage that holds it. Its address alone opens nothing."""

from collections.abc import Iterator

from sqlalchemy import select

from pbp import access, markup
from pbp.access import Reader
from pbp.errors import Missing, Refusal
from pbp.models import Note, Picture, PictureUse, Post, Revision, db
from pbp.notes.queries import can_see_note, read_note
from pbp.posts.redaction import may_read_revision, redact_for

MAX_IN_A_TEXT = 20


def find_picture(user_id: str, picture_id: str) -> Picture:
    found = db.session.get(Picture, picture_id)
    reader = access.campaign(user_id, found.campaign_id if found else "")
    if not found or not may_see(reader, found):
        raise Missing
    return found


def may_see(reader: Reader, found: Picture) -> bool:
    if found.member_id == reader.member.id:
        return True
    return any(each.id == found.id for text in _texts(reader, found) for each in text.pictures)


def _texts(reader: Reader, found: Picture) -> Iterator[markup.Document]:
    """What the reader may read of the texts that the uploader put it in."""
    uses = PictureUse.picture_id == found.id
    posts = select(Post).join(PictureUse, PictureUse.post_id == Post.id).where(uses, access.visible(Post))
    for post in db.session.scalars(posts, reader.bound()).all():
        versions = select(Revision).where(Revision.post_id == post.id).order_by(Revision.clock.desc())
        for revision in db.session.scalars(versions).all():
            if may_read_revision(reader, post, revision):
                yield redact_for(reader, markup.Document.from_json(revision.document), []).document
    for note in db.session.scalars(select(Note).join(PictureUse, PictureUse.note_id == Note.id).where(uses)).all():
        if can_see_note(reader, note):
            yield read_note(reader, note).document


def ensure_usable(reader: Reader, document: markup.Document, earlier: markup.Document | None) -> None:
    """A text may hold its writer's own pictures, and those that it held before."""
    pictures = document.pictures
    if len(pictures) > MAX_IN_A_TEXT:
        raise Refusal(f"That is more than {MAX_IN_A_TEXT} pictures. Put the rest in another post.", field="text")
    kept = {each.url for each in earlier.pictures} if earlier else set()
    for each in pictures:
        at = document.source.find(f"({each.url})")
        span = (at + 1, at + 1 + len(each.url))
        if not each.alt:
            message = "Describe this picture between its square brackets, for those who cannot see it."
            raise Refusal(message, span=span, field="text")
        found = None if each.url in kept else db.session.get(Picture, each.id)
        mine = found and (found.member_id, found.width, found.height) == (reader.member.id, each.width, each.height)
        if not mine and each.url not in kept:
            message = "This is not one of your pictures in this campaign, or it is gone. Add it again."
            raise Refusal(message, span=span, field="text")
