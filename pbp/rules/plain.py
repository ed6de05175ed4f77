"""Plain dice, which work under every system."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pbp import dice
from pbp.dice.characters import fold
from pbp.dice.tree import Labelled, Negative, Node, Sum, dice_in
from pbp.dice.writing import Canonical
from pbp.errors import Refusal
from pbp.rules.names import key
from pbp.rules.shapes import Attempt, Part, Toggle

Names = Mapping[str, int | str]

ADVANTAGE = re.compile(r" *(?:\bwith +)?(?<![^\W0-9])(?:(adv(?:antage)?)|dis(?:adv(?:antage)?)?)(?![\w'-])")
LAST_ADDEND = re.compile(r"(?<=[\w)\]%!]) *([+-]) *([0-9]{1,9})$")
BREAK = re.compile(r"(?<=[^ ])(?=[ #<>≤≥]|$)")
# Each place costs a parse, and the arithmetic of a real roll ends long before this.
MAX_BREAKS = 40


def attempts(token: str, names: Names, direction: str | None) -> tuple[Attempt, ...]:
    rolls = dice.parse(token, names or None)
    found = [_attempt(token, roll, names, direction) for roll in rolls]
    if len(rolls) > 1:
        return tuple(replace(each, essence=lambda: _squeezed(token)) for each in found)
    written = Written(token, rolls[0], names)
    return (replace(found[0], switches=written.toggles, essence=written.essence),)


def breaks(token: str) -> list[int]:
    return [found.start() for found in BREAK.finditer(fold(token))][:MAX_BREAKS]


def _squeezed(token: str) -> str:
    return fold(token).replace(" ", "")


def _attempt(token: str, roll: dice.Roll, names: Names, direction: str | None) -> Attempt:
    if roll.target and not roll.target.comparison and direction:
        roll = replace(roll, target=roll.target._replace(comparison=direction))
    parts = tuple(_parts(roll.tree, names, "+", "")) if names else ()
    if not any(part.source == "sheet" for part in parts):
        parts = ()
    elif any(isinstance(value, str) and key(name) in key(token) for name, value in names.items()):
        # A named roll brings numbers of its own, so none can be said to have been typed.
        parts = tuple(replace(part, source="rules") if part.source == "typed" else part for part in parts)
    return Attempt(roll, roll.label, roll.reading, parts)


def _parts(node: Node, names: Names, sign: str, label: str) -> Iterator[Part]:
    match node:
        case Sum(parts):
            for part in parts:
                yield from _parts(part, names, sign, label)
        case Negative(part):
            yield from _parts(part, names, "-" if sign == "+" else "+", label)
        case Labelled(part, text):
            yield from _parts(part, names, sign, text)
        case _:
            thrown = bool(dice_in(node))
            value = ("" if thrown and sign == "+" else sign) + Canonical().write(node)
            yield Part(label or ("Dice" if thrown else "Modifier"), value, "sheet" if label in names else "typed")


@dataclass(frozen=True)
class Written:
    """One roll and its text. A rewrite counts only when the parser reads it as intended, so labels are never hit."""

    token: str
    roll: dice.Roll
    names: Names

    def rewritten(self, start: int, end: int, text: str) -> "Written | None":
        token = self.token[:start] + text + self.token[end:]
        try:
            roll, *more = dice.parse(token, self.names or None)
        except Refusal:
            return None
        same = not more and (roll.label, roll.target) == (self.roll.label, self.roll.target)
        return Written(token, roll, self.names) if same else None

    def without_advantage(self) -> tuple["Written", str]:
        for word in ADVANTAGE.finditer(fold(self.token)):
            plain = self.rewritten(*word.span(), "")
            if plain and plain.roll.expression != self.roll.expression:
                return plain, "adv" if word[1] else "dis"
        return self, ""

    def inserting(self, text: str, expression: str | None) -> tuple[int, str] | None:
        for at in breaks(self.token) if expression else ():
            tried = self.rewritten(at, at, text)
            if tried and tried.roll.expression == expression:
                return at, tried.token
        return None

    def around_modifier(self) -> tuple[str, int, str] | None:
        """The text before the numbers that end the arithmetic, their sum, and the text after them."""
        # A number that no roll ends in shows where the arithmetic stops.
        found = self.inserting("+123457", self.roll.expression + "+123457")
        if not found:
            return None
        head, tail = self.token[: found[0]], self.token[found[0] :]
        amount = 0
        while addend := LAST_ADDEND.search(fold(head)):
            head, amount = head[: addend.start()], amount + int(addend[1] + addend[2])
        return head, amount, tail

    def toggles(self) -> Iterator[Toggle]:
        plain, word = self.without_advantage()
        for label, mine in (("Advantage", "adv"), ("Disadvantage", "dis")):
            doubled = dice.advantage(plain.roll.expression, "kh" if mine == "adv" else "kl")
            if word == mine:
                yield Toggle(label, True, plain.token)
            elif found := plain.inserting(f" {mine}", doubled):
                yield Toggle(label, False, found[1])
        if around := self.around_modifier():
            head, now, tail = around
            for step in (1, -1):
                yield Toggle(f"{step:+}", False, head + (f"{now + step:+}" if now + step else "") + tail, "Modifier")

    def essence(self) -> str:
        plain = self.without_advantage()[0]
        around = plain.around_modifier()
        return _squeezed(around[0] + around[2] if around else plain.token)
