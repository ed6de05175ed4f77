"""A bar is what a total must reach: `15`, `DC 15`, `<=45`, or the name of an outcome."""

import re
from collections.abc import Mapping

from pbp.dice.characters import fold
from pbp.errors import Refusal
from pbp.rules.names import among, either, key

# Each outcome's name, with the comparison and the number that it stands for.
Outcomes = Mapping[str, tuple[str, int]]

SIGNS = {"dc": ">=", "ac": ">=", ">=": ">=", "≥": ">=", "<=": "<=", "≤": "<="}
NUMBER = re.compile(r"(dc|ac|>=|<=|≥|≤)? *([+-]?[0-9]{1,9})")
VERSUS = re.compile(r"^vs\b\.? *")
ENDING = re.compile(r" +vs\b\.? *(.+)$| +((?:dc|ac) *[0-9]+)$| *((?:>=|<=|≥|≤) *-?[0-9]+)$|(?<![ +*/-]) +([0-9]+)$")


def tidy(bar: str) -> str:
    return VERSUS.sub("", key(bar))


def read(bar: str, outcomes: Outcomes, direction: str) -> tuple[str, str, int]:
    """The bar as it is best written, its comparison and its number."""
    if name := among(tidy(bar), outcomes):
        return name, *outcomes[name]
    found = NUMBER.fullmatch(tidy(bar))
    if not found:
        words = f", or an outcome: {either(list(outcomes)[:6])}" if outcomes else ""
        message = f"“{bar.strip()}” is no target. Write a number such as 15, <=45 to roll under{words}."
        raise Refusal(message, span=(0, len(bar)))
    sign = SIGNS.get(found[1], "")
    return f"{sign}{int(found[2])}", sign or direction, int(found[2])


def split(clue: str, outcomes: Outcomes) -> tuple[str, str] | None:
    clue = " ".join(clue.split())
    folded = fold(clue)
    if ending := ENDING.search(folded):
        return clue[: ending.start()], clue[ending.start(ending.lastindex or 0) :]
    for name in sorted(outcomes, key=len, reverse=True):
        if folded.endswith(f" {key(name)}"):
            return clue[: -len(name) - 1], clue[-len(name) :]
    return None
