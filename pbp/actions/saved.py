"""Drafts that follow their writer. A save names the version that it replaces, so no device overwrites another."""

from sqlalchemy import or_, update
from sqlalchemy.exc import IntegrityError

from pbp import access, markup, text
from pbp.access import Reader
from pbp.database import add, transaction
from pbp.errors import Conflict, Refusal
from pbp.models import SavedDraft, Scene, db
from pbp.reading import saved

# A draft that is too long to post must be kept until it has been cut.
LONGEST = 2 * markup.MAX_LENGTH
STALE = "This draft has changed on another device."

_BLANK = {"text": "", "reply_to": "", "attached": False, "answers": ""}


def save(
    reader: Reader,
    scene: Scene,
    version: int,
    words: str,
    *,
    thread: str = "",
    character: str = "",
    reply_to: str = "",
    attached: bool = False,
    answers: str = "",
) -> None:
    """Takes no campaign lock: nobody else can be affected."""
    if not all(access.ID.fullmatch(each) for each in (character, reply_to, answers) if each):
        raise Refusal("That is not the id of a character, a post or a call.")
    new = {"text": text.prose(words, "text", LONGEST), "character": character, "reply_to": reply_to}
    values = new | {"attached": attached, "answers": answers, "version": version + 1}
    if saved.draft(reader, scene, thread).version != version:
        raise Conflict(STALE, code="stale")
    key = {"scene_id": scene.id, "member_id": reader.member.id, "thread": thread}
    try:
        with transaction():
            change = update(SavedDraft).filter_by(**key, version=version).values(values)
            if not version:
                add(SavedDraft(**key, **values))
            elif not db.session.connection().execute(change).rowcount:
                raise Conflict(STALE, code="stale")
    except IntegrityError:
        raise Conflict(STALE, code="stale") from None


def spend(reader: Reader, scene: Scene, thread: str, version: int, words: str) -> None:
    """Within a post's transaction: blanks the draft that it grew from, but not another device's newer one."""
    theirs = update(SavedDraft).filter_by(scene_id=scene.id, member_id=reader.member.id, thread=thread)
    spent = theirs.where(or_(SavedDraft.version == version, SavedDraft.text == words))
    db.session.connection().execute(spent.values(**_BLANK, version=SavedDraft.version + 1))
