"""Reads the `/w Wren` that makes a whole post a whisper."""

import re

from pbp.errors import Fix, Refusal
from pbp.markup.document import Document
from pbp.markup.names import NameResolver, key
from pbp.markup.parts import Address
from pbp.markup.syntax import INVISIBLE, as_plain_text

_COMMAND = re.compile(rf"[\s{INVISIBLE}]*+(/)w(?:hisper)?(?!\S)\s*+(?:to +(?=\S))?", re.IGNORECASE)
_QUOTED = re.compile(r"""["“„«][^"“”»\n]{1,300}["“”»]|['‘][^\n]{1,100}?['’](?!\w)""")
_AND = re.compile(r" *(?:,(?: *and\b)?|&|\+|\band\b) *", re.IGNORECASE)
_AFTER = re.compile(r"(?: *[:,—–]|-(?= ))?\s*")
_LIST_END = re.compile(r" *(?::|\n)")
_WORD = re.compile(r"[^\s,:;\[—–]{0,100}")


def read_whisper(text: str, cast: NameResolver, earlier: Document | None) -> tuple[str, Address | None]:
    """The whisper's prefix and address."""
    command = _COMMAND.match(text)
    if not command:
        return "", None
    start = command.end()
    end = _as_before(text, start, earlier, cast) if earlier and earlier.address else 0
    end = end or _end_of_names(text, start, cast)
    if end == start:
        fixes = [Fix("Whisper to the GMs", command.start(1), start, "/w GM "), as_plain_text(command.start(1))]
        raise Refusal(
            "Say whom the whisper is for, as in /w Wren or /w GM.", span=(command.start(1), start), fixes=fixes
        )
    typed = text[start:end]
    before = earlier.address if earlier else None
    address = before if before and before.typed == key(typed) else cast.address(typed, start)
    return text[: _end(_AFTER, text, end)], address


def _as_before(text: str, start: int, earlier: Document, cast: NameResolver) -> int:
    """Where the names end, if they stand just as they did: by now they may be nobody's."""
    names = earlier.prefix[_end(_COMMAND, earlier.prefix, 0) :].rstrip().rstrip(":,—–- ")
    end = start + len(names)
    same = text[start:end].casefold() == names.casefold() and _end(_WORD, text, end) == end
    # The edit may have added a surname, or another name.
    joiner = _AND.match(text, end)
    further = _end_of_name(text, joiner.end() if joiner else start, cast)
    return end if same and (further <= end or earlier.source.startswith(text[: further + 1])) else 0


def _end_of_names(text: str, start: int, cast: NameResolver) -> int:
    first = end = _end_of_name(text, start, cast) or _end(_WORD, text, start)
    loose = False
    while (joiner := _AND.match(text, end)) and (further := _end_of_name(text, joiner.end(), cast)):
        loose = loose or (" " in joiner[0] and not _QUOTED.match(text, joiner.end()))
        end = further
    if loose and not _LIST_END.match(text, end):
        # In "/w Wren, Tam is the traitor", Tam is the last person who should be told.
        one, all_ = text[start:first], text[start:end]
        raise Refusal(
            f"Is this whisper for {one} alone, or for {all_}? Put a colon after the last name that it is for.",
            span=(start, end),
            fixes=[
                Fix(f"Whisper to {one} alone", first, first + text.startswith(",", first), ":"),
                Fix(f"Whisper to {all_}", end, end + text.startswith(",", end), ":"),
            ],
        )
    return end


def _end_of_name(text: str, start: int, cast: NameResolver) -> int:
    quoted = _QUOTED.match(text, start)
    if quoted and cast.knows(quoted[0]):
        return quoted.end()
    length = cast.leading(text[start : start + 100].partition("\n")[0])
    return start + length if length else 0


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
