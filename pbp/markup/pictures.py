"""An uploaded picture in a text: `![A map](/pictures/ID-800x600)`. Its address carries its size."""

import re
from typing import NamedTuple

from pbp.markup.syntax import MARKERS

PICTURE = re.compile(
    rf"!\[(?P<alt>[^\[\]\n\0{MARKERS}]{{0,500}}+)\]"
    r"\((?P<url>/pictures/(?P<id>[0-9a-f]{16})-(?P<width>[1-9][0-9]{0,3})x(?P<height>[1-9][0-9]{0,3}))\)"
)
# What would be read as code, a spoiler, an aside, a tag or a roll before the picture is found.
_SYNTAX = re.compile(r"[\[\]`|\\［］【】]|(?<=\()\(|(?<=\))\)")


class EmbeddedPicture(NamedTuple):
    """An uploaded picture as a text refers to it."""

    id: str
    width: int
    height: int
    alt: str = ""

    @property
    def url(self) -> str:
        """The address at which the picture is served."""
        return f"/pictures/{self.id}-{self.width}x{self.height}"

    @property
    def source(self) -> str:
        """The Markdown that shows the picture."""
        return f"![{_SYNTAX.sub('', self.alt)}]({self.url})"


def find_pictures(text: str) -> list[EmbeddedPicture]:
    """The uploaded pictures that a text shows, in order."""
    if "](/pictures/" not in text:
        return []
    found = PICTURE.finditer(text)
    return [EmbeddedPicture(each["id"], int(each["width"]), int(each["height"]), each["alt"].strip()) for each in found]
