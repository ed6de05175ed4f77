"""The portraits and pictures that a reader's file shows."""

import re
from collections.abc import Iterator

from sqlalchemy import select

from pbp.access import Reader
from pbp.models import Image, Picture, db
from pbp.posts import pictures

ADDRESS = re.compile(r"/(images|pictures)/([0-9a-f]{16})")
_SHOWN = re.compile(rf'<img [^>]*?src="{ADDRESS.pattern}')


class Gallery:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.seen: dict[tuple[str, str], None] = {}

    def note(self, html: str = "", portrait_id: str | None = None) -> None:
        self.seen.update(dict.fromkeys([*_SHOWN.findall(html), *([("images", portrait_id)] if portrait_id else [])]))

    def webp(self, table: str, row_id: str) -> bytes | None:
        """Anybody can type a picture's address, so showing one is no proof of being allowed to."""
        here = {"id": row_id, "campaign_id": self.reader.campaign.id}
        if table == "images":
            return db.session.scalar(select(Image.webp).filter_by(**here))
        found = db.session.scalar(select(Picture).filter_by(**here))
        return found.webp if found and pictures.may_see(self.reader, found) else None

    def files(self) -> Iterator[tuple[str, str, bytes]]:
        return ((table, row_id, webp) for table, row_id in self.seen if (webp := self.webp(table, row_id)))
