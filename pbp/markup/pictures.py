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


class Picture(NamedTuple):
    id: str
    width: int
    height: int
    alt: str = ""

    @property
    def url(self) -> str:
        return f"/pictures/{self.id}-{self.width}x{self.height}"

    @property
    def source(self) -> str:
        return f"![{_SYNTAX.sub('', self.alt)}]({self.url})"


def find_pictures(text: str) -> list[Picture]:
    found = PICTURE.finditer(text) if "](/pictures/" in text else ()
    return [Picture(each["id"], int(each["width"]), int(each["height"]), each["alt"].strip()) for each in found]
