"""Parses text that was written on another service, so that it rolls nothing and publishes no secret."""

import re
from collections.abc import Iterator

from pbp.errors import Refusal
from pbp.markup import limits
from pbp.markup.document import Document
from pbp.markup.names import Name, NameResolver
from pbp.markup.parsing import passages
from pbp.markup.parsing.lookalikes import check_lookalikes
from pbp.markup.parsing.parser import parse
from pbp.markup.parsing.whispers import read_whisper
from pbp.markup.parts import Body, Token
from pbp.markup.rolls import read_roll, scan_rolls, start_of

_MARKS = re.compile(r"[\\`*_~\[\]<>&|/!(){#]")
_WIDE = str.maketrans("［【／", "[[/")
# Nothing but these can start a roll or a secret, or something like one.
_SUSPECT = re.compile(r"[\[［【/／!<({\\]")


def literal(text: str) -> str:
    """The text with no formatting, no secrets and no rolls, however it is later edited around or quoted."""
    return _MARKS.sub(r"\\\g<0>", text.translate(_WIDE))


class ImportedTextParser:
    """Reads another service's text. It cannot be sent back to its author, so nothing is refused."""

    def __init__(self, names: list[Name]) -> None:
        self.names = names
        self.resolver = NameResolver("", lambda: names)

    def read(self, text: str, author: str) -> tuple[list[Document], bool]:
        """One document, or several for a text past a post's limits; and whether only the GMs should see them."""
        if len(text) <= limits.MAX_TAGS and not _SUSPECT.search(text):
            return [Document(Body(text))], False
        harmless, secret = _escape_rolls(text)
        try:
            document = parse(harmless, author=author, cast=lambda: self.names)
            if not (document.tokens or document.refs or document.empty):
                return [document], secret
        except Refusal:
            pass
        return [Document(Body(piece)) for piece in _literal_pieces(text)], secret or self._looks_private(harmless)

    def _looks_private(self, text: str) -> bool:
        try:
            check_lookalikes(text, self.resolver)
            _, whisper = read_whisper(text, self.resolver, None)
            return bool(whisper or passages.find_passages(text, 0))
        except Refusal:
            return True


def _escape_rolls(text: str) -> tuple[str, bool]:
    """Each roll token as text, and whether any asked for secrecy."""
    secret = False
    at = 0
    pieces: list[str] = []
    for match in scan_rolls(text):
        try:
            token = read_roll(match, 0, None).part
            secret |= isinstance(token, Token) and token.secrecy is not None
        except Refusal as refusal:
            secret |= any(fix.text == "secret" for fix in refusal.fixes)
        pieces += text[at : start_of(match)], literal(text[start_of(match) : match.end()])
        at = match.end()
    return "".join(pieces) + text[at:], secret


def _literal_pieces(text: str) -> Iterator[str]:
    """The text, escaped, and cut into pieces that each fit in a post."""
    piece = literal(text)
    try:
        limits.check_size(piece)
    except Refusal:
        cut = _middle(text)
        yield from _literal_pieces(text[:cut])
        yield from _literal_pieces(text[cut:])
    else:
        if piece.strip():
            yield piece.strip()


def _middle(text: str) -> int:
    """Where to cut a text in two: at a line end or a space before its middle, if there is one near."""
    half = len(text) // 2
    for gap in "\n ":
        at = text.rfind(gap, half // 2, half)
        if at > 0:
            return at
    return half
