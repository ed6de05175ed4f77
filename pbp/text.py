"""Cleans what people type into a field, and refuses what is too long or cannot be stored."""

import re
import unicodedata

from pbp.errors import Refusal

MAX_REASON = 1000

# PostgreSQL cannot store the first, and UTF-8 cannot spell the rest.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Controls, and the overrides that would turn the text around a name backwards.
INVISIBLE = re.compile("[\x01-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")


def storable(text: str, field: str) -> str:
    """Return the text unchanged, or refuse it if it holds a character that a database cannot store."""
    if found := UNSTORABLE.search(text):
        message = f"The character U+{ord(found[0]):04X} cannot be stored. Take it out."
        raise Refusal(message, span=found.span(), field=field)
    return text


def normalise_line_ends(text: str, field: str) -> str:
    """The text as typed, with line ends as LF."""
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"), field)


def prose(text: str, field: str, limit: int) -> str:
    """Return text of any number of lines, with line ends as LF. Refuse it if it is longer than `limit`."""
    text = normalise_line_ends(text, field)
    if len(text) > limit:
        raise Refusal(f"That is {len(text):,} characters, and the limit is {limit:,}.", field=field)
    return text


def line(text: str, field: str, limit: int, missing: str | None = None) -> str:
    """Return the text as one line, with single spaces and no invisible characters.

    `missing` makes the field required: it is the message for an empty one.
    """
    # Tabs and line ends become spaces first, or they would be removed with the other controls.
    spaced = " ".join(text.split())
    tidy = " ".join(INVISIBLE.sub("", spaced).split())
    tidy = prose(unicodedata.normalize("NFC", tidy), field, limit)
    # Joiners belong in emoji and in Persian, but alone they show nothing.
    if missing and not tidy.strip(" \u200c\u200d"):
        raise Refusal(missing, field=field)
    return tidy


def printable(name: str) -> str:
    """A name without control characters. Unlike `str.isprintable`, it keeps the joiners in emoji and in Persian."""
    return INVISIBLE.sub("", UNSTORABLE.sub("", name))


def strip_roll_brackets(text: str) -> str:
    """A roll from a field of its own, with or without its brackets."""
    text = storable(text, "token").strip()
    return text[2:].removesuffix("]]") if text.startswith("[[") else text


def reason(text: str, required: bool = False) -> str:
    """Return the reason that somebody gives for an action, as one line."""
    missing = "Give a reason. It goes on the record." if required else None
    return line(text, "reason", MAX_REASON, missing)
