"""The story as one HTML file that needs nothing else, and prints well."""

import re
import shutil
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any

from flask import get_template_attribute

from pbp.access import Reader, onlooker
from pbp.campaigns.cast import list_characters, load_cast
from pbp.campaigns.queries import SceneSummary
from pbp.config import PACKAGE
from pbp.db.session import snapshot
from pbp.errors import Missing
from pbp.models import now
from pbp.posts import contents, transcript
from pbp.posts.queries import PostView
from pbp.transfer.exporting.gallery import Gallery
from pbp.transfer.exporting.printing import data_uri, for_print
from pbp.transfer.progress import paced

CSS = PACKAGE / "static" / "css"
_SHEETS = ("base", "prose", "rolls", "book")
_FACE = re.compile(r"@font-face \{[^}]*?url\((?P<file>[^)]+)\)[^}]*?unicode-range: (?P<ranges>[^;]+);[^}]*\}")


@dataclass(frozen=True)
class Edition:
    ooc: bool = False
    dice: bool = True
    # Otherwise it holds only what the whole table can read, and is safe to pass round.
    secrets: bool = False


@dataclass
class Heading:
    id: str
    title: str
    # A scene of a chapter, and not a chapter itself.
    inner: bool = False


@dataclass
class Player:
    name: str
    portrait: str | None = None
    player: str | None = None
    description: str = ""


@dataclass
class Front:
    """What the opening pages say, which is known only when the story has been set."""

    contents: list[Heading] = field(default_factory=list)
    cast: dict[str, Player] = field(default_factory=dict)
    first: datetime | None = None
    last: datetime | None = None


def write_book(reader: Reader, edition: Edition, file: IO[bytes]) -> None:
    with snapshot(), tempfile.TemporaryFile() as story:
        if reader.member.left_at:
            raise Missing
        book = _Book(reader if edition.secrets else onlooker(reader.campaign), edition)
        letters: set[str] = set()
        for piece in book.story():
            story.write(piece.encode())
            letters.update(piece)
        pages = _set("opening", reader.campaign, book.finished_front(), edition, reader.member.name, now())
        styles = [*_fonts(letters | set(pages)), *((CSS / f"{name}.css").read_text("utf-8") for name in _SHEETS)]
        file.write((_set("head", reader.campaign, "\n".join(styles)) + pages).encode())
        story.seek(0)
        shutil.copyfileobj(story, file)
        file.write(b"</main>\n</body>\n</html>\n")


def _set(macro: str, *arguments: Any) -> str:
    return str(get_template_attribute("transfer/book.html", macro)(*arguments))


def _fonts(letters: set[str]) -> Iterator[str]:
    """Only the subsets that the text draws on."""
    for face in _FACE.finditer((CSS / "assets.css").read_text("utf-8")):
        spans = [[int(end, 16) for end in span.strip()[2:].split("-")] for span in face["ranges"].split(",")]
        if any(span[0] <= ord(letter) <= span[-1] for span in spans for letter in letters):
            font = b64encode((CSS / face["file"]).read_bytes()).decode()
            # An optional font that is not decoded by the first paint is never used, and a book has no next page.
            rule = face[0].replace("font-display: optional", "font-display: swap")
            yield rule.replace(face["file"], f"data:font/woff2;base64,{font}")


class _Book:
    def __init__(self, reader: Reader, edition: Edition) -> None:
        self.reader, self.edition = reader, edition
        self.gallery, self.front = Gallery(reader), Front()
        self.set_post = get_template_attribute("transfer/book.html", "post")

    def story(self) -> Iterator[str]:
        """A chapter or a scene with nothing to show gets no heading."""
        for part in contents.in_story_order(self.reader):
            due = [(Heading(part.chapter.id, part.chapter.title), part.html)] if part.chapter else []
            for scene in sorted(part.scenes, key=lambda scene: scene.ooc):
                if scene.ooc and not self.edition.ooc:
                    continue
                opening = [*due, (Heading(scene.id, scene.title, inner=bool(part.chapter)), "")]
                for post in self._posts(scene):
                    for heading, recap in opening:
                        self.front.contents.append(heading)
                        number = sum(not each.inner for each in self.front.contents)
                        yield _set("heading", heading, number, self._printed(recap))
                    due = opening = []
                    yield post

    def _printed(self, html: str) -> str:
        return for_print(html, self.gallery, ooc=self.edition.ooc, dice=self.edition.dice)

    def _posts(self, scene: SceneSummary) -> Iterator[str]:
        voice = None
        for view in paced(transcript.all_posts(self.reader, scene.id)):
            in_story = view.state in ("published", "held", "returned") and not view.struck
            if not in_story or (view.ooc and not self.edition.ooc):
                continue
            html = self._printed(view.html)
            cards = view.cards if self.edition.dice else ()
            if html or cards:
                self._credit(view, scene)
                was, voice = voice, (view.speaker, view.member_id, view.narration, view.ooc, view.to)
                yield str(self.set_post(view, html, cards, voice == was))

    def _credit(self, view: PostView, scene: SceneSummary) -> None:
        front, at = self.front, view.created_at
        front.first, front.last = min(front.first or at, at), max(front.last or at, at)
        if not (view.narration or view.ooc or scene.ooc):
            front.cast.setdefault(view.character_id or view.member_id, Player(view.speaker, view.portrait_id))

    def finished_front(self) -> Front:
        """Of a non-player character, the table knows only the name and the face."""
        cast = self.front.cast
        players = {part.id: part.player for part in load_cast(self.reader).parts}
        for character in list_characters(self.reader):
            if character.member_id and character.id in cast:
                player = players[character.id] if players[character.id] != character.name else None
                cast[character.id] = Player(character.name, character.portrait_id, player, character.description)
        for each in cast.values():
            each.portrait = each.portrait and data_uri(self.gallery.webp("images", each.portrait))
        self.front.cast = dict(sorted(cast.items(), key=lambda item: not (item[1].player or item[1].description)))
        return self.front
