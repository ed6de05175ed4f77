"""Refuses a post in which taking out a secret would join the text around it into a new tag or roll."""

import re

from pbp.errors import Refusal
from pbp.markup.parsing import passages
from pbp.markup.parts import Body, Passage, Token
from pbp.markup.rolls import read_roll, scan_rolls
from pbp.markup.seams import rewrite
from pbp.markup.syntax import FORMATTING_TAG, SLOT, scanner

_ANY_TAG = scanner("\\[", rf"\\.|({passages.TAG}|{FORMATTING_TAG}|^[^\S\n]*+/w\s)")


def check_joins(body: Body, span: tuple[int, int]) -> None:
    """The text must hold the same tags and rolls without its passages or its rolls, and once they are numbered."""
    public = rewrite(body, lambda part: [] if isinstance(part, Passage) else [part])
    if len(public.parts) < len(body.parts) and _rolls(public.source) != [part.source for part in public.parts]:
        raise _joined(span)
    if any(isinstance(part, Token) and not part.source.startswith("[[") for part in body.parts):
        parts = iter(body.parts)
        stored = re.sub(SLOT, lambda _: SLOT if isinstance(next(parts), Passage) else "[[#1]]", body.text)
        if _rolls(stored) != ["[[#1]]"] * len(public.parts):
            raise _joined(span)
    if re.search(r"[\[/!]", body.text):
        bare = rewrite(body, lambda _: []).text
        if ((tags := _tags(bare)) and tags > _tags(body.text)) or any(scan_rolls(bare)):
            raise _joined(span)


def _rolls(text: str) -> list[str] | None:
    try:
        return [read_roll(match, 0, None)[2].source for match in scan_rolls(text)]
    except Refusal:
        return None


def _tags(text: str) -> int:
    return sum(1 for match in _ANY_TAG.finditer(text) if match[1])


def _joined(span: tuple[int, int]) -> Refusal:
    return Refusal(
        "A private passage or a roll here splits a tag, a command or another roll. Move it to a line of its own.",
        span=span,
    )
