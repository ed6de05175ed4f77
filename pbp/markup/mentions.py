"""Finds who is mentioned in a text, as in `@Wren`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pbp.markup.document import Document
from pbp.markup.names import Name, NameResolver
from pbp.markup.spans import Span, read_spans
from pbp.markup.syntax import SLOT

MAX_MENTIONS = 100
# Not inside an e-mail address or a link, and not after a backslash.
_AT = re.compile(r"(?<![^\W_])(?<![\\/@])@(?=([^\s@][^\n@]{0,99}))")
_POSSESSIVE = re.compile(r"['’]s\b")


def mentioned(document: Document, names: Sequence[Name]) -> set[str | None]:
    """The ids of the members who are mentioned, with None for the GMs.

    Filter the document first. A name that fits two people mentions neither.
    """
    resolver = NameResolver("", lambda: names)
    found: set[str | None] = set()
    for after_at in islice(_texts_after_at(document), MAX_MENTIONS):
        readings = (after_at, _POSSESSIVE.sub(" ", after_at))
        typed = max((each[: resolver.leading_name_length(each)] for each in readings), key=len)
        if not typed:
            continue
        members = {name.member for name in resolver.find(typed) or ()}
        if not members:
            found.add(None)
        elif len(members) == 1:
            found |= members
    return found


def _texts_after_at(document: Document) -> Iterator[str]:
    for body in document.bodies:
        if "@" in body.text:
            text = "".join(_outside_code(read_spans(body.text))).replace(SLOT, "\n")
            yield from (match[1] for match in _AT.finditer(text))


def _outside_code(nodes: Sequence[str | Span]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield from ("\n", *_outside_code(node.children), "\n")
