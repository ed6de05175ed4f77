"""Rewrites that turn a lookalike into a real secret."""

import re

from pbp.errors import Fix
from pbp.markup.names import GMS, folded

_STRAY_CLOSER = re.compile(r"[\[<({]/(?:private|note|language|clue)[\]>)}]", re.IGNORECASE)


def make_private(start: int, end: int, secret: str, names: str = "", kind: str = "private") -> Fix:
    """The fix that replaces `start` to `end` with a passage that holds `secret`, for `names` or the GMs."""
    # A last backslash would escape the closing tag.
    if secret.endswith("\\"):
        secret += " "
    if not names or folded(names) in GMS:
        return Fix("Make it private to the GMs", start, end, f"[{kind}]{secret}[/{kind}]")
    return Fix(f"Make it private to {names}", start, end, f"[{kind}={names}]{secret}[/{kind}]")


def private_from_here(text: str, start: int, end: int, names: str = "") -> Fix:
    """The fix that makes private all that follows the lookalike from `start` to `end`.

    Nothing says where its secret ends, so all the rest is kept.
    """
    return make_private(start, len(text), _STRAY_CLOSER.sub("", text[end:].lstrip(" :")), names)


def make_public(text: str, start: int) -> Fix:
    """The fix that escapes the lookalike at `start`, so that it is posted as text.

    A backslash works only before the ASCII form of a bracket or slash.
    """
    mark = {"［": "[", "【": "[", "／": "/"}.get(text[start], text[start])
    return Fix("Show it to everyone as plain text", start, start + 1, f"\\{mark}")
