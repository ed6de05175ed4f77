"""Closes up a sentence from which a roll or an aside has been cut, so that no punctuation is left stranded."""

import re

# Stands where something was cut. No stored text can hold it.
GAP = "\0"

_PAUSES = ",;:—–-，、；："
_STOPS = ".!?…。！？"
_SPACE = " \n"
# The patterns for the end of a text look no further back than this.
_TAIL = 60

_NEIGHBOURS = re.compile(rf"{GAP}(?:(?:[ \n,;/+]|<br>)*{GAP})+")
_ENCLOSED = re.compile(rf"\( *{GAP} *\)|\[ *{GAP} *\]|（{GAP}）|<(em|strong|s|del)>{GAP}</\1>")
# A semicolon that ends an entity is no punctuation, and neither is a hyphen that ends a word.
_MARK_BEFORE = re.compile(
    r"(?P<mark>(?<!&amp)(?<!&[lg]t)[,;:，、；：.!?…。！？]| ?[—–]| -)(?P<closers>(?:[”’\"]|</(?:em|strong|span)>)*)\Z"
)
_MARK_AFTER = re.compile(rf"[{_STOPS}]+|[,;:—–，、；：]|-(?= )|")
_OPENS = re.compile(r"(?:\A|[(“（]|<(?:p|li|td|th|br|h\d)\b[^>]*>)(?:<em>|<strong>)*\Z")
_CLOSES = re.compile(r"\Z|[)”）]|<br>|</")


def close(html: str) -> str:
    """Removes each `GAP` from some HTML, with the brackets and punctuation that it would strand."""
    # Twice, for rolls that are each in brackets or in bold.
    for _ in range(2):
        html = _ENCLOSED.sub(GAP, _NEIGHBOURS.sub(GAP, html))
    first, *rest = _NEIGHBOURS.sub(GAP, html).split(GAP)
    done = []
    tail = first
    for piece in rest:
        done.append(tail[:-_TAIL])
        tail = _join(tail[-_TAIL:], piece)
    return "".join(done) + tail


def _join(before: str, after: str) -> str:
    """Joins the two sides of a gap. Where both have a mark, only the stronger stays."""
    left = before.rstrip(_SPACE)
    right = after.lstrip(_SPACE)
    space = " " if (left, right) != (before, after) else ""
    following = _MARK_AFTER.match(right)
    assert following
    mark = following[0]
    rest = right[following.end() :]
    if _OPENS.search(left):
        rest = rest.lstrip(_SPACE)
        if left.endswith("<br>") and rest.startswith(("<br>", "</")):
            left = left.removesuffix("<br>")
        elif left.endswith("<p>"):
            rest = rest.removeprefix("<br>")
        return left + rest

    ends = bool(_CLOSES.match(right))
    earlier = _MARK_BEFORE.search(left)
    if earlier and (mark or ends):
        is_pause = earlier["mark"][-1] in _PAUSES
        if is_pause and not earlier["closers"] and (ends or mark[0] in _STOPS):
            return left[: earlier.start()] + right
        return left + rest
    attaches = ends or (mark and mark not in "—–-")
    return left + right if attaches else left + space + right
