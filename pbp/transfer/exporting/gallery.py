"""The portraits and pictures that a reader's file shows."""

import re
from collections.abc import Iterator

from pbp.access import Reader
from pbp.models import Image, Picture, db
from pbp.posts import pictures

ADDRESS = re.compile(r"/(images|pictures)/([0-9a-f]{16})")
_SHOWN = re.compile(rf'<img [^>]*?src="{ADDRESS.pattern}')


class Gallery:
    """Collects the pictures that an export shows, and fetches those that its reader may see."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        # Tables and ids, as a set that keeps its order.
        self.seen: dict[tuple[str, str], None] = {}

    def note(self, html: str = "", portrait_id: str | None = None) -> None:
        """Remembers the pictures that some HTML shows, and a portrait."""
        for table, row_id in _SHOWN.findall(html):
            self.seen[table, row_id] = None
        if portrait_id:
            self.seen["images", portrait_id] = None

    def webp(self, table: str, row_id: str) -> bytes | None:
        """A picture's bytes, if the reader may see it. Anybody can type an address, so showing one proves nothing."""
        image = db.session.get(Image, row_id) if table == "images" else db.session.get(Picture, row_id)
        if image and pictures.may_see(self.reader, image):
            return image.webp
        return None

    def files(self) -> Iterator[tuple[str, str, bytes]]:
        """The table, id and bytes of each picture that was noted, and that the reader may see."""
        for table, row_id in self.seen:
            if webp := self.webp(table, row_id):
                yield table, row_id, webp
