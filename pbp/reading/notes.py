"""A campaign's notes and handouts, through the same filter as posts."""

from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import select

from pbp import access, markup
from pbp.access import Reader
from pbp.errors import Missing
from pbp.models import Member, Note, db
from pbp.models.audience import EVERYONE, GMS
from pbp.reading import body
from pbp.reading.filter import sift_for
from pbp.reading.labels import Labeller
from pbp.reading.roster import Roster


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
        sight = sift_for(self.reader, labeller.passages(self.document), [])
        return body.render(sight, self.author, body.cited_rolls(self.reader, body.citations(sight)))

    @property
    def version(self) -> str:
        """Of what this reader sees, so that a secret edit does not show."""
        return sha256(f"{self.gm_only} {self.title}\n{self.text}".encode()).hexdigest()[:16]


def note(user_id: str, note_id: str) -> tuple[Reader, Note]:
    found = db.session.get(Note, note_id)
    reader = access.campaign(user_id, found.campaign_id if found else "")
    if not found or not sees(reader, found):
        raise Missing
    return reader, found


def sees(reader: Reader, found: Note) -> bool:
    return reader.is_gm or not found.gm_only


def read(reader: Reader, found: Note) -> NoteView:
    whole = markup.Document.from_json(found.document)
    seen = sift_for(reader, whole, []).document
    mine = found.member_id == reader.member.id and reader.member.role == "player"
    author = db.session.get_one(Member, found.member_id).name
    return NoteView(found.id, found.title, author, found.gm_only, seen, reader.is_gm or mine, reader)


def index(reader: Reader) -> list[NoteView]:
    found = db.session.scalars(select(Note).where(Note.campaign_id == reader.campaign.id))
    views = [read(reader, each) for each in found if sees(reader, each)]
    return sorted(views, key=lambda view: (view.title.casefold(), view.text))
