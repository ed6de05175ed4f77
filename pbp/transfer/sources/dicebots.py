"""Finds the results in what Avrae and Dice Maiden wrote, and marks them as imported rolls."""

import re

from pbp.markup.parsing.imported_text import literal
from pbp.transfer.sources.chat import imported_roll

MAX_LINE = 2000

# Avrae's answer to !roll, which takes two lines.
_TOTALLED = re.compile(
    r"^\*\*(?P<label>[^*\n]{1,200}?)(?:\*\*:|:\*\*) *(?P<how>.+)\n\*\*Total(?:\*\*:|:\*\*) *`?(?P<total>-?\d+)`?",
    re.MULTILINE,
)
# The parts of its other results: 1d20 (12) + 5 = `17`
_DICE = re.compile(r"d(?:\d+|%)\S{0,30} \(")
_TOTAL = re.compile(r" = (?P<mark>`|\*\*)?(?P<total>-?\d++)(?(mark)(?P=mark)|(?![\w (]*\())")
# Dice Maiden: Ana Request: `2d6` Roll: `[4, 2]` Result: `6`, or the same with = **6**. A set has a line for each roll.
_MAIDEN_START = re.compile(r"\b(?:Request|Roll): `|^`\[")
_MAIDEN_RESULT = re.compile(r"\bRoll: `\[|\bResult: `-?\d|= \*\*-?\d")
_CODE = re.compile(r"(?P<result>\bResult: )?`(?P<code>[^`]*)`")


def mark_rolls(text: str) -> tuple[str, int]:
    """The text with its results marked, and how many there are."""
    text, count = _TOTALLED.subn(_totalled, text)
    if count:
        return text, count
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if len(line) <= MAX_LINE and (marked := _dice_maiden(line) or _avrae(line)):
            lines[number] = marked
            count += 1
    return "\n".join(lines), count


def _totalled(roll: re.Match[str]) -> str:
    return imported_roll(f"{roll['label']}: {roll['how'].strip()} = **{roll['total']}**")


def _avrae(line: str) -> str | None:
    """Marks a line's Avrae roll. An inline one stands in brackets amid the player's words, and any other starts it."""
    dice = _DICE.search(line)
    total = _TOTAL.search(line, dice.end()) if dice else None
    if total is None:
        return None
    before = ""
    how = line[: total.start()]
    after = line[total.end() :]
    if after.startswith(")") and (opening := _unclosed_bracket(how)) is not None:
        before = how[:opening]
        how = how[opening + 1 :]
        after = after[1:]
    return before + imported_roll(f"{how} = **{total['total']}**") + after


def _unclosed_bracket(text: str) -> int | None:
    """Where the last "(" that nothing closes is."""
    opened = []
    for bracket in re.finditer(r"[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
    return opened[-1] if opened else None


def _dice_maiden(line: str) -> str | None:
    """Marks a line's Dice Maiden roll. The player's name comes before the roll, and their reason after it."""
    said, gap, reason = line.partition(" Reason: `")
    start = _MAIDEN_START.search(said)
    if start is None or not _MAIDEN_RESULT.search(said, start.start()):
        return None
    return said[: start.start()] + imported_roll(_CODE.sub(_plain, said[start.start() :])) + gap + reason


def _plain(code: re.Match[str]) -> str:
    text = literal(code["code"])
    return f"Result: **{text}**" if code["result"] else text
