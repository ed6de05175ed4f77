"""How much a post may hold. Whatever is within these limits renders quickly, for every reader."""

import re

from pbp.errors import Refusal
from pbp.markup.syntax import FORMATTING_TAG

MAX_LENGTH = 50_000
MAX_ROLLS = 100
MAX_TOKEN = 500
MAX_REFS = 200
MAX_NUMBER = 2**31 - 1
MAX_DEPTH = 10
MAX_PASSAGES = 100
MAX_TAG_VALUE = 100
MAX_NAMES = 30
MAX_LINES = 1_000
MAX_TAGS = 600
MAX_MARKS = 4_000

# A stored post has `[[#41]]` where its tokens were, and must still be within the limits when it is edited.
_REF = re.compile(r"\[\[#\d{1,10}\]\](?: (?=\[\[#))?")
_MAX_STORED_LENGTH = MAX_LENGTH + (MAX_REFS + MAX_ROLLS) * len(f"[[#{MAX_NUMBER}]] ")

_LINE = re.compile(r"\S.*")
_BULLETS = re.compile(r"^(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)])(?!\S)))++", re.MULTILINE)
_TAG = re.compile(rf"{FORMATTING_TAG}|\(\(|\)\)|\|\||\[\[ ?ooc", re.IGNORECASE)
_MARKS = "*_~`[<&|/\\［【／"


def check_size(text: str) -> None:
    """Refuse a text with too many characters, lines, formatting marks or tags."""
    # So short a text cannot reach even the lowest limit.
    if len(text) <= MAX_TAGS:
        return
    if len(text) > _MAX_STORED_LENGTH:
        raise _too_long(text)
    if text.count("[[#") > MAX_REFS + MAX_ROLLS:
        raise _too_many_refs()
    counted = _REF.sub("x", text)
    if len(counted) > MAX_LENGTH:
        raise _too_long(text)
    if sum(map(counted.count, _MARKS)) > MAX_MARKS:
        raise Refusal(
            f"A post can hold {MAX_MARKS:,} brackets, table bars and other formatting marks "
            "(* _ ~ ` [ < & | / \\). Split this one into several posts."
        )
    if len(text) > MAX_LINES and _count_lines(text) > MAX_LINES:
        raise Refusal(
            f"A post can hold {MAX_LINES:,} lines of text, and a line counts again for each further bullet or > "
            "before it. Split this one into several posts."
        )
    if len(text) > 2 * MAX_TAGS and len(_TAG.findall(text)) > MAX_TAGS:
        raise Refusal(f"A post can hold {MAX_TAGS} formatting tags. Split this one into several posts.")


def check_rolls(tokens: int, refs: int) -> None:
    """Refuse a post with too many new rolls, or too many references to earlier ones."""
    if tokens > MAX_ROLLS:
        raise Refusal(f"A post can hold {MAX_ROLLS} rolls. Make the rest in another post.")
    # Once a post is stored, its own rolls are references too.
    max_refs = MAX_REFS if tokens else MAX_REFS + MAX_ROLLS
    if refs > max_refs:
        raise _too_many_refs()


def check_passages(count: int, span: tuple[int, int] | None = None) -> None:
    """Refuse a post with too many passages."""
    if count > MAX_PASSAGES:
        raise Refusal(f"A post can hold {MAX_PASSAGES} private passages and notes.", span=span)


def too_deep(span: tuple[int, int]) -> Refusal:
    """The refusal for the tag at `span`, which is nested too deep."""
    return Refusal(f"Tags can be nested {MAX_DEPTH} deep. Close one before you open this one.", span=span)


def _count_lines(text: str) -> int:
    lines = len(_LINE.findall(text))
    if lines > MAX_LINES:
        return lines
    return lines + sum(len(bullets.replace(">", " > ").split()) - 1 for bullets in _BULLETS.findall(text))


def _too_long(text: str) -> Refusal:
    message = f"A post can hold {MAX_LENGTH:,} characters, and this one has {len(text):,}. Split it into several posts."
    return Refusal(message, span=(MAX_LENGTH, len(text)))


def _too_many_refs() -> Refusal:
    return Refusal(f"A post can cite {MAX_REFS} earlier rolls. Cite the rest in another post.")
