"""Who a text calls on with `@Wren`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pbp.markup.document import Document
from pbp.markup.names import Name, NameResolver
from pbp.markup.parts import Passage
from pbp.markup.spans import Span, read_spans
from pbp.markup.syntax import SLOT

MAX_SHOWN = 100
# Not inside an e-mail address or a link, and not after a backslash.
_AT = re.compile(r"(?<![^\W_])(?<![\\/@])@(?=([^\s@][^\n@]{0,99}))")
_POSSESSIVE = re.compile(r"['’]s\b")


def mentioned(document: Document, names: Sequence[Name]) -> set[str | None]:
    """Members, with None for the GMs. Filter the document first. A name that fits two people calls on neither."""
    cast, found = NameResolver("", lambda: names), set[str | None]()
    bodies = [document.body, *(part.body for part in document.body.walk() if isinstance(part, Passage))]
    texts = ("".join(_outside_code(read_spans(body.text))).replace(SLOT, "\n") for body in bodies if "@" in body.text)
    for match in islice((match for text in texts for match in _AT.finditer(text)), MAX_SHOWN):
        typed = max((each[: cast.leading(each)] for each in (match[1], _POSSESSIVE.sub(" ", match[1]))), key=len)
        if typed:
            members = {name.member for name in cast.find(typed) or ()} or {None}
            found |= members if len(members) == 1 else set()
    return found


def _outside_code(nodes: Sequence[str | Span]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield from ("\n", *_outside_code(node.children), "\n")
