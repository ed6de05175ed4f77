"""Reads the modifiers after dice or a group, in every spelling that has only one meaning."""

import re
from typing import NamedTuple, TypeAlias

from pbp.dice.cursor import Cursor, edit
from pbp.dice.tree import Clamp, Count, Dice, Explode, Point, Reroll, Select
from pbp.errors import Refusal

SELECTS = {
    **dict.fromkeys(["k", "kh", "h"], "kh"),
    **dict.fromkeys(["kl", "l"], "kl"),
    **dict.fromkeys(["dl", "pl", "d", "v"], "dl"),
    **dict.fromkeys(["dh", "ph"], "dh"),
}
CLAMPS = {"min": "min", "mi": "min", "max": "max", "ma": "max"}
SORTS = {"s": "sa", "sa": "sa", "sd": "sd"}
DISPUTED = ["cs", "cf", "ra", "r", "e", "p", "b"]
KEYWORDS = [*SELECTS, *CLAMPS, *SORTS, *DISPUTED, "ro", "rr", "ir", "ie", "xo", "x", "tl", "t", "f"]

KEYWORD = "|".join(sorted(KEYWORDS, key=len, reverse=True))
_WORD_ENDS = r"(?![^\W0-9]|'|-(?!d[0-9])[^\W0-9])"
# After a space a keyword must be a whole word, or `2d6 slashing` would be sorted.
SPACED = re.compile(rf"(?:{KEYWORD}){_WORD_ENDS}|[!^<>=≥≤]")
# Joined to the dice, it must be followed by nothing but other keywords.
JOINED = re.compile(rf"(?!vs)(?:{KEYWORD}|!p)(?=(?:{KEYWORD})*+(?![^\W0-9]))|!!|[!^<>=≥≤]")
TIMES_TEN = re.compile(r"x *(10{1,3})(?![0-9.d])")

NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_HOW_MANY = rf"(?:[0-9]+|{'|'.join(NUMBER_WORDS)})\b"
SPOKEN = re.compile(
    rf"(?:and +)?(?P<verb>keep|drop)(?:p?ing)?(?: +the)?(?: +(?P<before>{_HOW_MANY}))?"
    r"(?:[ -]+(?:(?P<high>highest|higher|high|best|top|largest)|(?P<low>lowest|lower|low|worst|bottom|smallest))"
    rf"(?![^\W0-9])(?(before)|(?: *(?P<after>{_HOW_MANY}))?))?(?: +(?:dice|die|rolls?)\b)?"
)
OR_MORE = re.compile(r" +(?:or|and)\b(?! +drop)")


class CountFailures(NamedTuple):
    point: Point


class Sort(NamedTuple):
    order: str


Meaning: TypeAlias = Reroll | Explode | Clamp | Select | Count | CountFailures | Sort


class Modifier(NamedTuple):
    meaning: Meaning
    start: int
    end: int


def read_modifiers(cursor: Cursor, dice: Dice) -> list[Modifier]:
    modifiers: list[Modifier] = []
    while cursor.peek() not in "\0+-*/,)":
        start = cursor.ahead()
        if not modifiers and multiplies(cursor, dice):
            break
        meaning = _spoken(cursor) or _abbreviated(cursor, dice)
        if not meaning:
            break
        modifiers.append(Modifier(meaning, start, cursor.at))
    return modifiers


def multiplies(cursor: Cursor, dice: Dice) -> bool:
    """Whether a rulebook's `x10` follows: too large to be a face that explodes."""
    found = cursor.sees(TIMES_TEN)
    return found is not None and int(found[1]) > dice.sides


def _spoken(cursor: Cursor) -> Select | None:
    found = cursor.sees(SPOKEN)
    if not found:
        return None
    how_many = found["before"] or found["after"]
    # `keep 8 or more` speaks of faces, not of how many dice.
    if not (found["high"] or found["low"]) and (not how_many or OR_MORE.match(cursor.text, found.end())):
        return None
    cursor.at = found.end()
    number = NUMBER_WORDS.index(how_many) + 1 if how_many in NUMBER_WORDS else int(how_many or 1)
    if found["verb"] == "keep":
        return Select("kl" if found["low"] else "kh", number)
    return Select("dh" if found["high"] else "dl", number)


def _abbreviated(cursor: Cursor, dice: Dice) -> Meaning | None:
    gap, start = cursor.at, cursor.ahead()
    found = cursor.take(JOINED if gap == start else SPACED)
    if not found:
        return None
    word = found[0]
    if word in SELECTS:
        return _select(cursor, word, gap, start)
    if word in CLAMPS:
        return Clamp(CLAMPS[word], _needed(cursor, start))
    if word in SORTS:
        return Sort(SORTS[word])
    if word in DISPUTED or word == "^":
        raise _disputed(cursor, dice, word, start)
    if word in ("ro", "rr", "ir"):
        return _reroll(cursor, dice, word, start)
    if word in ("x", "xo", "ie"):
        return _lettered_explode(cursor, dice, word, gap, start)
    if word[0] == "!":
        return _explode(cursor, dice, word, gap, start)
    if word in ("t", "tl"):
        return Count(Point(">=" if word == "t" else "<=", _needed(cursor, start)))
    if word == "f":
        return _failure(cursor, start)
    cursor.at = start
    point = cursor.point()
    return point and Count(point)


def _needed(cursor: Cursor, start: int) -> int:
    number = cursor.integer(bare_name=True)
    if number is None:
        word = cursor.typed(start, cursor.at)
        raise cursor.refuse(f"“{word}” needs a number after it.", start, cursor.at, cursor.spaced(start, start, "# "))
    return number


def _select(cursor: Cursor, word: str, gap: int, start: int) -> Select:
    number = _needed(cursor, start) if word in ("d", "v", "h", "l") else cursor.integer()
    if word == "d" and gap < start:
        message = f"Is d{number} one more die, or does it drop dice?"
        raise cursor.refuse(message, start, cursor.at, edit(gap, start, "+"), edit(gap, start + 1, "dl"))
    return Select(SELECTS[word], 1 if number is None else number)


def _reroll(cursor: Cursor, dice: Dice, word: str, start: int) -> Reroll:
    if word == "ir":
        return Reroll("rr", Point("<=", _needed(cursor, start)))
    if point := cursor.point():
        return Reroll(word, point)
    number = cursor.integer()
    if number is None and dice.fate:
        raise cursor.refuse("Say which faces of a Fate die to reroll.", start, cursor.at, f"{word}<=0", f"{word}=0")
    return Reroll(word, Point("=", 1 if number is None else number))


def _lettered_explode(cursor: Cursor, dice: Dice, word: str, gap: int, start: int) -> Explode:
    number = cursor.integer(bare_name=word == "x")
    if word == "x" and number is None and gap < start and cursor.peek().isalpha():
        message = "Before a word, x could explode the dice or multiply them."
        raise cursor.refuse(message, start, cursor.at, edit(gap, cursor.at, "!"), cursor.spaced(start, start, "# "))
    if word == "ie":
        return Explode("!", Point(">=", dice.faces[-1] if number is None else number))
    if number is None:
        _refuse_spaced_point(cursor, word, start)
        return Explode("!" if word == "x" else "xo", cursor.point() or Point("=", dice.faces[-1]))
    if word == "xo":
        message = "Say whether only that face explodes, or higher ones too."
        raise cursor.refuse(message, start, cursor.at, f"xo={number}", f"xo>={number}")
    message = f"x{number} explodes on {number} in Foundry, multiplies in rulebooks and repeats on some forums."
    explode = "!" if number == dice.faces[-1] else f"!{number}"
    repeats = [edit(0, cursor.at, f"{number}#{cursor.typed(0, start)}")] if number != dice.faces[-1] else []
    raise cursor.refuse(message, start, cursor.at, edit(gap, cursor.at, explode), f"*{number}", *repeats)


def _explode(cursor: Cursor, dice: Dice, word: str, gap: int, start: int) -> Explode:
    following = cursor.text[cursor.at]
    if gap < start:
        rest = cursor.source[cursor.at :].strip()
        comment = f" # {rest}" if rest else ""
        end = len(cursor.source)
        fixes = [edit(gap, end, comment), edit(gap, end, f"!{comment}")]
        if not following.isalpha() and following != " ":
            fixes = [edit(gap, start, "")]
        message = "After a space, ! starts a comment in Dice Maiden. To explode the dice, it must touch them."
        raise cursor.refuse(message, start, cursor.at, *fixes)
    if word == "!p" and following in "lh":
        message = f"This is either !p and then {following}, or ! and then p{following}."
        raise cursor.refuse(message, start, cursor.at + 1, f"!d{following}", f"!pk{following}")
    if word == "!!" and following == "p" and cursor.text[cursor.at + 1] not in "lh":
        raise cursor.refuse("Dice either compound (!!) or penetrate (!p).", start, cursor.at + 1, "!!", "!p")
    if cursor.peek() == "=":
        message = "!= explodes on that face in some rollers, and means “not equal” in others."
        raise cursor.refuse(message, start, cursor.ahead() + 1, word)
    _refuse_spaced_point(cursor, word, start)
    if following == " ":
        return Explode(word, Point("=", dice.faces[-1]))
    number = cursor.integer()
    return Explode(word, Point("=", number) if number is not None else cursor.point() or Point("=", dice.faces[-1]))


def _refuse_spaced_point(cursor: Cursor, word: str, start: int) -> None:
    if cursor.text[cursor.at] == " " and (point := cursor.point()):
        message = f"Does {point} say which faces explode, count successes, or test the total?"
        raise cursor.refuse(message, start, cursor.at, f"{word}{point}", f"{point}{word}", f"{word} vs {point}")


def _failure(cursor: Cursor, start: int) -> CountFailures:
    if point := cursor.point():
        return CountFailures(point)
    number = _needed(cursor, start)
    if number != 1:
        message = f"f{number} takes a success away for each {number} on Roll20, and for lower faces too in Dice Maiden."
        raise cursor.refuse(message, start, cursor.at, f"f={number}", f"f<={number}")
    return CountFailures(Point("=", 1))


def _disputed(cursor: Cursor, dice: Dice, word: str, start: int) -> Refusal:
    """A spelling that well-known rollers read in different ways."""
    number = cursor.integer()
    point = cursor.point() if number is None else None
    test = str(point or ("" if number is None else number))
    if word == "r":
        message = "r rerolls again and again on Roll20, but once on Foundry. Write rr to repeat, or ro for once."
        fixes = [f"rr{test}", f"ro<={number}" if number and number > 1 else f"ro{test}"]
    elif word in ("e", "ra"):
        message = f"Rollers disagree on what {word} does. Write ! to keep exploding, or xo to explode once."
        if not test or number == dice.faces[-1]:
            fixes = ["!", "xo"]
        else:
            fixes = [f"!{test.lstrip('=')}", f"xo{point or f'>={number}'}"]
    elif word in ("cs", "cf"):
        message = f"{word} counts dice on Foundry, but only highlights them on Roll20. To count, leave out the letters."
        test = str(point or Point("=", number or (dice.faces[-1] if word == "cs" else 1)))
        fixes = [test if word == "cs" else f"f{test}", test, ""]
    elif word == "p":
        message = (
            "p drops dice in Avrae, and makes a roll private in Dice Maiden. Write dl to drop, or !p to penetrate."
        )
        fixes = [f"dl{test}"] if test else ["dl1", "!p"]
    else:
        other = "is a power" if word == "^" else "counts botches"
        message = f"{word} keeps the best dice on some forums, and {other} elsewhere. Write kh to keep the highest."
        fixes = [f"kh{test}"]
    return cursor.refuse(message, start, cursor.at, *fixes)
