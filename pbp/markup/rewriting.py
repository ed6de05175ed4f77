"""Replaces or removes the parts of a body. A removed part's gap is closed, so that nothing shows where it stood."""

import re
from collections.abc import Callable, Sequence

from pbp.markup.parts import Body, Part, Ref, Token
from pbp.markup.syntax import FORMATTING_TAGS, SLOT

# Only this much of the text on each side of a gap bears on how it closes.
_MAX_CONTEXT = 100

_BULLET = re.compile(r"(?:\A|\n)[ \t]*+((?:(?:>|(?:[-+*]|\d{1,9}[.)]|#{1,6})[ \t])[ \t]*+)++)\Z")
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
_WORD_END = r"(?![^\s.,;:!?)\[])"
_OPENER = re.compile(
    rf"(?:(?<!\\)\[(?P<tag>{'|'.join(FORMATTING_TAGS)})(?:=[^\[\]\n{SLOT}]*+)?\]\s*+"
    r"|(?<![^\s\]])(?P<marks>[*_~`|(\[]++)(?:(?<=\() ++)?)\Z",
    re.IGNORECASE,
)
_CLOSER = re.compile(rf"\s*+\[/(?P<tag>\w++)\]|(?: ++(?=\)))?(?P<marks>[*_~`|)\]]++){_WORD_END}")
_MIRROR = str.maketrans("([", ")]")
_ENDS_PHRASE = re.compile(rf"[.,;:!?…)\]”]|\[/|[*_~`|\"'’]++{_WORD_END}")
_STARTS_PHRASE = re.compile(r"(?:[(“‘]|(?<!\S)[*_~`|\"']++|\[(?:[bius]|ooc|spoiler)\])\Z", re.IGNORECASE)


def rewrite(body: Body, change: Callable[[Part], Sequence[Part]]) -> Body:
    """Put what `change` returns in place of each part. Where that is nothing, the text closes up."""
    if not body.parts:
        return body
    text, *rest = body.text.split(SLOT)
    parts: list[Part] = []
    for number, (part, after) in enumerate(zip(body.parts, rest, strict=True), 1):
        changed = change(part)
        parts += changed
        if changed:
            text += " ".join(SLOT * len(changed)) + after
        elif number == len(rest):
            text = _close_gap(text, after)
        else:
            # The slot that follows keeps the end of this piece from passing for the end of the post.
            text = _close_gap(text, after + SLOT)[:-1]
    return Body(text, tuple(parts))


def without_passages(body: Body) -> Body:
    """The body with its rolls, but with no passage and no trace of one."""
    return rewrite(body, lambda part: [part] if isinstance(part, Token | Ref) else [])


def _close_gap(left: str, right: str) -> str:
    """Join the texts on the two sides of a removed part, spaced as if it had never been there."""
    left, right = _without_wrapping(left, right)
    before = left.rstrip()
    after = right.lstrip()
    if not before or not after:
        return before + after
    gap_left = left[len(before) :]
    gap_right = right[: len(right) - len(after)]
    lines_left = gap_left.count("\n")
    lines_right = gap_right.count("\n")
    if lines_left or lines_right:
        return before + (gap_left if lines_left > lines_right else gap_right) + after
    if not gap_right and _ENDS_PHRASE.match(after) and not before.endswith("\\"):
        return before + after
    if not gap_left and _STARTS_PHRASE.search(before, max(0, len(before) - _MAX_CONTEXT)):
        return before + after
    return before + (gap_left or gap_right) + after


def _without_wrapping(left: str, right: str) -> tuple[str, str]:
    """Drop the tags, emphasis marks, brackets or bullet that held nothing but the part that is gone."""
    while closer := _CLOSER.match(right):
        opener = _OPENER.search(left, max(0, len(left) - _MAX_CONTEXT))
        if not opener or (opener["tag"] or "").lower() != (closer["tag"] or "").lower():
            break
        if opener["marks"] and opener["marks"][::-1].translate(_MIRROR) != closer["marks"]:
            break
        left = left[: opener.start()]
        right = right[closer.end() :]
    if _LINE_END.match(right) and (bullet := _BULLET.search(left, max(0, len(left) - _MAX_CONTEXT))):
        left = left[: bullet.start(1)]
    return left, right
