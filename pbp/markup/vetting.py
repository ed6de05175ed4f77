"""Posts that were written somewhere else: a stored document from a file, or the text of another service."""

import re
from collections.abc import Iterator
from typing import Any

from pbp.errors import Refusal
from pbp.markup import limits, passages
from pbp.markup.document import Document
from pbp.markup.lookalikes import check_lookalikes
from pbp.markup.names import Cast, Name
from pbp.markup.parser import parse
from pbp.markup.parts import Address, Body, Passage, Ref, Token
from pbp.markup.rolls import read_roll, scan_rolls, start_of
from pbp.markup.syntax import SLOT
from pbp.markup.whispers import read_whisper

_MARKS = re.compile(r"[\\`*_~\[\]<>&|/!(){#]")
_WIDE = str.maketrans("［【／", "[[/")
# Nothing but these can start a roll or a secret, or something like one.
_SUSPECT = re.compile(r"[\[［【/／!<({\\]")


def stored(data: Any) -> Document:
    """A document that the parser could have made. Anything else raises some exception."""
    document = Document.from_json(data)
    limits.check_size(document.source)
    _ensure(len(document.passages) <= limits.MAX_PASSAGES and type(document.prefix) is str)
    limits.check_rolls(len(document.tokens), 0)
    if document.address:
        _check_address(document.address)
    _check_body(document.body, 0)
    return document


def _ensure(holds: object) -> None:
    if not holds:
        raise ValueError("This is not a stored post.")


def _check_address(address: Address) -> None:
    _ensure(all(type(each) is str for each in (address.typed, *address.names, *address.characters, *address.audience)))


def _check_body(body: Body, depth: int) -> None:
    _ensure(depth <= limits.MAX_DEPTH and body.text.count(SLOT) == len(body.parts))
    for part in body.parts:
        if isinstance(part, Passage):
            _ensure(part.kind in ("private", "note") or (part.kind in ("language", "clue") and part.names))
            _ensure(type(part.revealed) is bool and type(part.call) is str)
            _check_address(part.address)
            _check_body(part.body, depth + 1)
        elif isinstance(part, Token):
            texts = (part.text, part.typed, part.label or "", *(part.audience or ()))
            _ensure(all(type(each) is str for each in texts) and type(part.start) is int)
            _ensure(part.secrecy in (None, "secret", "blind"))
        else:
            _ensure(isinstance(part, Ref) and type(part.number) is int and 0 < part.number <= limits.MAX_NUMBER)


def literal(text: str) -> str:
    """The text with no formatting, no secrets and no rolls, however it is later edited around or quoted."""
    return _MARKS.sub(r"\\\g<0>", text.translate(_WIDE))


class Importer:
    """Reads another service's text. It cannot be sent back to its author, so nothing is refused."""

    def __init__(self, names: list[Name]) -> None:
        self.names = names
        self.cast = Cast("", lambda: names)

    def read(self, text: str, author: str) -> tuple[list[Document], bool]:
        """One document, or several for a text past a post's limits; and whether only the GMs should see them."""
        if len(text) <= limits.MAX_TAGS and not _SUSPECT.search(text):
            return [Document(Body(text))], False
        harmless, secret = _unrolled(text)
        try:
            document = parse(harmless, author=author, cast=lambda: self.names)
            if not (document.tokens or document.refs or document.empty):
                return [document], secret
        except Refusal:
            pass
        return [Document(Body(piece)) for piece in _pieces(text)], secret or self._looks_private(harmless)

    def _looks_private(self, text: str) -> bool:
        try:
            check_lookalikes(text, self.cast)
            return bool(read_whisper(text, self.cast, None)[1] or passages.find_passages(text, 0))
        except Refusal:
            return True


def _unrolled(text: str) -> tuple[str, bool]:
    """Each roll token as text, and whether any asked for secrecy."""
    secret, at = False, 0
    pieces: list[str] = []
    for match in scan_rolls(text):
        try:
            token = read_roll(match, 0, None)[2]
            secret |= isinstance(token, Token) and token.secrecy is not None
        except Refusal as refusal:
            secret |= any(fix.text == "secret" for fix in refusal.fixes)
        pieces += text[at : start_of(match)], literal(text[start_of(match) : match.end()])
        at = match.end()
    return "".join(pieces) + text[at:], secret


def _pieces(text: str) -> Iterator[str]:
    try:
        limits.check_size(piece := literal(text))
    except Refusal:
        half = len(text) // 2
        cut = next((at for gap in "\n " if (at := text.rfind(gap, half // 2, half)) > 0), half)
        yield from _pieces(text[:cut])
        yield from _pieces(text[cut:])
    else:
        if piece.strip():
            yield piece.strip()
