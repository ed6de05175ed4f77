"""A campaign's notes and handouts, through the same filter as posts."""

from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import select

from pbp import access, markup
from pbp.access import Reader
from pbp.campaigns.roster import Roster
from pbp.errors import Missing
from pbp.models import Member, Note, db
from pbp.models.audience import EVERYONE, GMS
from pbp.models.kinds import Role
from pbp.posts import rendering
from pbp.posts.labels import Labeller
from pbp.posts.redaction import redact_for


@dataclass
class NoteView:
    id: str
    title: str
    author: str
    gm_only: bool
    document: markup.Document
    editable: bool
    reader: Reader

    @property
    def text(self) -> str:
        return self.document.source

    @property
    def excerpt(self) -> str:
        return markup.excerpt(self.document, 140)

    @property
    def html(self) -> str:
        labeller = Labeller(Roster(self.reader.campaign.id), GMS if self.gm_only else EVERYONE)
        redacted = redact_for(self.reader, labeller.passages(self.document), [])
        return rendering.render(
            redacted, self.author, rendering.cited_rolls(self.reader, rendering.citations(redacted))
        )

    @property
    def version(self) -> str:
        """Of what this reader sees, so that a secret edit does not show."""
        return sha256(f"{self.gm_only} {self.title}\n{self.text}".encode()).hexdigest()[:16]


def find_note(user_id: str, note_id: str) -> tuple[Reader, Note]:
    found = db.session.get(Note, note_id)
    reader = access.campaign(user_id, found.campaign_id if found else "")
    if not found or not can_see_note(reader, found):
        raise Missing
    return reader, found


def can_see_note(reader: Reader, found: Note) -> bool:
    return reader.is_gm or not found.gm_only


def read_note(reader: Reader, found: Note) -> NoteView:
    whole = markup.Document.from_json(found.document)
    seen = redact_for(reader, whole, []).document
    mine = found.member_id == reader.member.id and reader.member.role == Role.PLAYER
    author = db.session.get_one(Member, found.member_id).name
    return NoteView(found.id, found.title, author, found.gm_only, seen, reader.is_gm or mine, reader)


def list_notes(reader: Reader) -> list[NoteView]:
    found = db.session.scalars(select(Note).where(Note.campaign_id == reader.campaign.id))
    views = [read_note(reader, each) for each in found if can_see_note(reader, each)]
    return sorted(views, key=lambda view: (view.title.casefold(), view.text))
