"""The versions of a post that a reader may know of, and how they differ."""

import re
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from sqlalchemy import exists, select

from pbp import markup
from pbp.access import ID, Reader
from pbp.campaigns.roster import Roster
from pbp.errors import Forbidden
from pbp.ledger.rolls import is_sealed
from pbp.models import Member, Post, Revision, Seat, db
from pbp.models.audience import EVERYONE
from pbp.posts import rendering
from pbp.posts.labels import Labeller, describe
from pbp.posts.redaction import (
    RedactedPost,
    all_rolls,
    current_document,
    document_of,
    may_read_revision,
    redact,
    redact_for,
    rolls_of_posts,
)

# Matching is quadratic at worst. Past this many pairs of words, the changed stretch is shown as replaced.
MAX_PAIRS = 400_000


@dataclass
class Version:
    id: str
    editor: str
    created_at: datetime
    approved: bool
    redacted: RedactedPost

    @property
    def text(self) -> str:
        return self.redacted.document.source

    @property
    def rolled(self) -> list[int]:
        return [roll.seq for roll in self.redacted.rolls if roll.revision_id == self.id]


def versions(reader: Reader, post: Post) -> list[Version]:
    dice = rolls_of_posts(reader, [post.id])[post.id]
    revisions = select(Revision, Member.name).join(Member, Member.id == Revision.member_id)
    found: list[Version] = []
    current: Version | None = None
    revisions = revisions.where(Revision.post_id == post.id).order_by(Revision.clock)
    for revision, editor in db.session.execute(revisions).all():
        redacted = redact_for(reader, markup.Document.from_json(revision.document), dice)
        # An edit that changed only secrets is itself a secret: the words keep their earlier writer and time.
        if current is None or current.text != redacted.document.source:
            current = Version(revision.id, editor, revision.created_at, False, redacted)
        if may_read_revision(reader, post, revision) and not redacted.document.empty:
            if not found or found[-1].text != current.text:
                found.append(current)
            found[-1].approved |= revision.approved
    return found


def html(reader: Reader, post: Post, version: Version) -> str:
    standing = {ref.number for ref in version.redacted.document.refs}
    document = Labeller.for_post(Roster(post.campaign_id), post).passages(version.redacted.document)
    redacted = RedactedPost(
        document, [roll for roll in version.redacted.rolls if roll.seq in standing], version.redacted.blind
    )
    return rendering.render(redacted, post.speaker, rendering.cited_rolls(reader, rendering.citations(redacted)))


def compare(old: str, new: str) -> list[tuple[str, str]]:
    """Stretches of text, each marked `same`, `del` or `ins`."""
    before, after = (re.findall(r"\S+\s*|\s+", text) for text in (old, new))
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    head, tail = before[:start], before[len(before) - end :]
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    parts = [("same", head)]
    if len(before) * len(after) > MAX_PAIRS:
        parts += [("del", before), ("ins", after)]
    else:
        for change, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
            parts += [("same", before[a:b])] if change == "equal" else [("del", before[a:b]), ("ins", after[c:d])]
    return [(kind, "".join(words)) for kind, words in [*parts, ("same", tail)] if words]


def _alike(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def editable(reader: Reader, post: Post) -> markup.Document:
    """The text for the editor. It lacks any passage that is hidden from the reader, which their edit will keep."""
    if post.member_id != reader.member.id and not reader.is_gm:
        raise Forbidden("Only its author or a GM can edit a post.")
    if post.withdrawn or post.erased or (post.hidden_reason is not None and not reader.is_gm):
        raise Forbidden("This post has been taken down, so it cannot be edited.")
    seen = redact_for(reader, current_document(reader, post), rolls_of_posts(reader, [post.id])[post.id]).document
    if seen.has_traces and not reader.is_gm:
        raise Forbidden("This post holds a passage that you cannot read, so only a GM can edit it.")
    return seen


def has_changed(reader: Reader, post: Post, revision_id: str) -> bool:
    """Whether the reader can tell a post's latest words from those of one of its revisions."""
    if revision_id == post.latest_id:
        return False
    revision = db.session.get(Revision, revision_id) if ID.fullmatch(revision_id) else None
    if revision is None or revision.post_id != post.id:
        return True
    dice = rolls_of_posts(reader, [post.id])[post.id]
    then = redact_for(reader, document_of(revision_id), dice).document
    now = redact_for(reader, document_of(post.latest_id), dice).document
    return then.source != now.source


def latest_version(reader: Reader, post: Post) -> str:
    """The id of the newest version that the reader knows of."""
    known = versions(reader, post)
    return known[-1].id if known else post.latest_id


def quotation(post: Post) -> str:
    """Only what the whole scene can read."""
    if post.audience != EVERYONE or post.approved_id is None or post.withdrawn:
        return ""
    if db.session.scalar(select(exists().where(Seat.scene_id == post.scene_id, Seat.since > post.position))):
        return ""
    dice = [(roll, not is_sealed(roll, post)) for roll in all_rolls(post)]
    return markup.quote(redact(document_of(post.approved_id), dice, None).document)


@dataclass(frozen=True)
class RevealChoice:
    """Something in a post that a GM could reveal."""

    # None for the whisper itself.
    passage: int | None
    words: str
    # Labels for who reads it now, and who would. The second is empty for everyone who can read the scene.
    readers: str
    new_readers: str


def secrets(reader: Reader, post: Post) -> list[RevealChoice]:
    """What a GM could reveal in the words that readers have."""
    if not reader.is_gm or post.approved_id is None:
        return []
    document = document_of(post.approved_id)
    labeller = Labeller.for_post(Roster(post.campaign_id), post)
    whole = labeller.whole(document)
    found = [RevealChoice(None, "The whole post", whole, "")] if whole else []
    # By passage, the label of the text around it.
    around: dict[int, str] = {}
    for passage in labeller.passages(document).passages:
        outside = around.get(passage.index, whole)
        label = outside if passage.revealed else describe(passage)
        inner = sum(isinstance(part, markup.Passage) for part in passage.body.walk())
        around |= dict.fromkeys(range(passage.index + 1, passage.index + 1 + inner), label)
        if not passage.revealed:
            found.append(RevealChoice(passage.index, passage.body.source, label, outside))
    return found
