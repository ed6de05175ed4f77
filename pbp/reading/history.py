"""The versions of a post that a reader may know of, and how they differ."""

import re
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from sqlalchemy import exists, select

from pbp import markup
from pbp.access import Reader
from pbp.errors import Forbidden
from pbp.models import Member, Post, Revision, Seat, db
from pbp.models.audience import EVERYONE
from pbp.reading import body
from pbp.reading.filter import (
    Sight,
    all_rolls,
    current_document,
    dice_of,
    document_of,
    may_read_revision,
    sift,
    sift_for,
)
from pbp.reading.pacing import paced
from pbp.reading.rolls import is_sealed

# Matching is quadratic at worst. Past this many pairs of words, the changed stretch is shown as replaced.
MOST_PAIRS = 400_000


@dataclass
class Version:
    id: str
    editor: str
    created_at: datetime
    approved: bool
    sight: Sight

    @property
    def text(self) -> str:
        return self.sight.document.source

    @property
    def rolled(self) -> list[int]:
        return [roll.seq for roll in self.sight.rolls if roll.revision_id == self.id]


def versions(reader: Reader, post: Post) -> list[Version]:
    dice = dice_of(reader, [post.id])[post.id]
    revisions = select(Revision, Member.name).join(Member, Member.id == Revision.member_id)
    found: list[Version] = []
    current: Version | None = None
    revisions = revisions.where(Revision.post_id == post.id).order_by(Revision.clock)
    for revision, editor in paced(db.session.execute(revisions).all()):
        sight = sift_for(reader, markup.Document.from_json(revision.document), dice)
        # An edit that changed only secrets is itself a secret: the words keep their earlier writer and time.
        if current is None or current.text != sight.document.source:
            current = Version(revision.id, editor, revision.created_at, False, sight)
        if may_read_revision(reader, post, revision) and not sight.document.empty:
            if not found or found[-1].text != current.text:
                found.append(current)
            found[-1].approved |= revision.approved
    return found


def revision_of(reader: Reader, post: Post, version_id: str) -> str:
    """The newest version stands for the latest revision, since the reader is not told of those that look the same."""
    latest = post.latest_id
    return latest if [each.id for each in versions(reader, post)[-1:]] == [version_id] else version_id


def html(reader: Reader, post: Post, version: Version) -> str:
    standing = {ref.number for ref in version.sight.document.refs}
    sight = Sight(version.sight.document, [r for r in version.sight.rolls if r.seq in standing], version.sight.blind)
    return body.render(sight, post.speaker, body.cited_rolls(reader, body.citations(sight)))


def compare(old: str, new: str) -> list[tuple[str, str]]:
    """Stretches of text, each marked `same`, `del` or `ins`."""
    before, after = (re.findall(r"\S+\s*|\s+", text) for text in (old, new))
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    head, tail = before[:start], before[len(before) - end :]
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    parts = [("same", head)]
    if len(before) * len(after) > MOST_PAIRS:
        parts += [("del", before), ("ins", after)]
    else:
        for change, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
            parts += [("same", before[a:b])] if change == "equal" else [("del", before[a:b]), ("ins", after[c:d])]
    return [(kind, "".join(words)) for kind, words in [*parts, ("same", tail)] if words]


def _alike(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def editable(reader: Reader, post: Post) -> markup.Document:
    """The text for the editor. Whoever saves it replaces all of the post, so must be able to read all of it."""
    if post.member_id != reader.member.id and not reader.is_gm:
        raise Forbidden("Only its author or a GM can edit a post.")
    if post.withdrawn or post.erased or (post.hidden_reason is not None and not reader.is_gm):
        raise Forbidden("This post has been taken down, so it cannot be edited.")
    document = current_document(reader, post)
    # Rolls are left out of the question: a sealed one stays with the post whatever the new text says.
    if sift_for(reader, document, []).document.source != document.source:
        raise Forbidden("Only somebody who can read all of a post can edit it. Ask a GM.")
    return sift_for(reader, document, dice_of(reader, [post.id])[post.id]).document


def quotation(post: Post) -> str:
    """Only what the whole scene can read."""
    if post.audience != EVERYONE or post.approved_id is None or post.withdrawn:
        return ""
    if db.session.scalar(select(exists().where(Seat.scene_id == post.scene_id, Seat.since > post.position))):
        return ""
    dice = [(roll, not is_sealed(roll, post)) for roll in all_rolls(post)]
    return markup.quote(sift(document_of(post.approved_id), dice, None).document)


def secrets(reader: Reader, post: Post) -> list[markup.Passage]:
    """The passages that a GM could reveal."""
    passages = current_document(reader, post).passages if reader.is_gm else ()
    return [passage for passage in passages if not passage.revealed]
