"""The least and the most that an expression can come to, found without rolling it.

`certain` bounds allow for every die reaching its last extra draw, and decide what is safe to roll. The others are
for people: they leave out that cap unless it is within reach, so an exploding die has no upper bound.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from pbp.dice.limits import MAX_EXTRA_DRAWS, MAX_TOTAL
from pbp.dice.tree import (
    FUNCTIONS,
    Call,
    Dice,
    Faces,
    Group,
    Labelled,
    Negative,
    Node,
    Number,
    Product,
    Reciprocal,
    Sum,
    dropped,
)
from pbp.errors import Refusal

# The only floats are the two infinities.
Bound: TypeAlias = int | Fraction | float

WITHIN_REACH = 1e-6


class Bounds(NamedTuple):
    low: Bound
    high: Bound

    @classmethod
    def around(cls, values: Iterable[Bound]) -> "Bounds":
        values = list(values)
        return cls(min(values), max(values))

    def plus(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low + other.low, self.high + other.high)

    def times(self, other: "Bounds") -> "Bounds":
        return Bounds.around([_times(mine, theirs) for mine in self for theirs in other])


def _times(one: Bound, other: Bound) -> Bound:
    if not one or not other:
        return 0
    if isinstance(one, float) or isinstance(other, float):
        return math.inf if (one > 0) == (other > 0) else -math.inf
    return one * other


def bounds(node: Node, *, certain: bool) -> Bounds:
    """Refuses a divisor that reaches zero, and any step too large for a ledger."""
    found = _bounds(node, certain)
    if certain and (found.low < -MAX_TOTAL or found.high > MAX_TOTAL):
        raise Refusal(f"This can come to more than {MAX_TOTAL:,}, the largest number that a roll may hold.")
    return found


def _bounds(node: Node, certain: bool) -> Bounds:
    if isinstance(node, Number):
        return Bounds(node.value, node.value)
    if isinstance(node, Dice):
        return _dice(node, certain)
    if isinstance(node, Sum | Product | Group):
        return _combined(node, [bounds(part, certain=certain) for part in node.parts])
    low, high = bounds(node.part, certain=certain)
    match node:
        case Labelled():
            return Bounds(low, high)
        case Negative():
            return Bounds(-high, -low)
        case Reciprocal():
            if isinstance(low, float) or isinstance(high, float):
                low, high = bounds(node.part, certain=True)
            if low <= 0 <= high:
                raise Refusal("What you divide by can reach or cross zero, and nothing can be divided by zero.")
            return Bounds.around(1 / Fraction(end) for end in (low, high))
        case Call(function="abs"):
            return Bounds(max(low, -high, 0), max(-low, high))
        case Call():
            rounded = FUNCTIONS[node.function]
            return Bounds.around(end if isinstance(end, float) else rounded(end) for end in (low, high))


def _combined(node: Sum | Product | Group, parts: list[Bounds]) -> Bounds:
    if isinstance(node, Product):
        product = parts[0]
        for part in parts[1:]:
            product = product.times(part)
        return product
    lows, highs = zip(*parts, strict=True)
    if isinstance(node, Sum):
        return Bounds(sum(lows), sum(highs))
    lowest, highest = dropped(node.selects, len(parts))
    kept = slice(lowest, len(parts) - highest)
    return Bounds(sum(sorted(lows)[kept]), sum(sorted(highs)[kept]))


def _landmarks(dice: Dice) -> set[int]:
    """The numbers at and beside each one that a modifier names. Between them, all faces behave alike."""
    points = [point for _, point in dice.rerolls]
    points += [dice.explode.point] if dice.explode else []
    points += filter(None, dice.count or ())
    return {dice.faces[0], dice.faces[-1], *(number + step for _, number in points for step in (-1, 0, 1, 2))}


def _reaches_cap(again: Faces, certain: bool) -> bool:
    return certain or again.share**MAX_EXTRA_DRAWS > WITHIN_REACH


class Links(NamedTuple):
    """Samples of the values along an exploding die: one that does not explode, or a first, some more and a last."""

    alone: list[int]
    first: list[int]
    more: list[int]
    last: list[int]
    extra_draws: float

    @classmethod
    def of(cls, dice: Dice, certain: bool) -> "Links":
        kind = dice.explosion
        faces = [face for face in _landmarks(dice) if face in dice.faces]
        first = [face for face in faces if face in dice.exploding]
        alone = [face for face in faces if face not in dice.exploding]
        last = faces if kind == "xo" or _reaches_cap(dice.exploding, certain) else alone
        penalty = 1 if kind == "!p" else 0
        extra_draws = 1 if kind == "xo" else MAX_EXTRA_DRAWS if certain else math.inf
        return cls(alone, first, [face - penalty for face in first], [face - penalty for face in last], extra_draws)

    def scored(self, dice: Dice) -> "Links":
        alone, first, more, last = (_scores(dice, values) for values in self[:4])
        return Links(alone, first, more, last, self.extra_draws)

    def total(self) -> Bounds:
        more = Bounds.around(self.more).times(Bounds(0, self.extra_draws - 1))
        return Bounds.around([*self.alone, *Bounds.around(self.first).plus(more).plus(Bounds.around(self.last))])


def shown_values(dice: Dice, *, certain: bool = False) -> list[Bound]:
    """A sample of what one die can show, with the extremes and both sides of every test in it."""
    if not dice.explode:
        stuck = _reaches_cap(dice.rerolled_always, certain)
        faces = [
            face for face in _landmarks(dice) if face in dice.faces and (stuck or face not in dice.rerolled_always)
        ]
        return [dice.clamp.apply(face) if dice.clamp else face for face in faces]
    chain = Links.of(dice, certain)
    if dice.explosion != "!!":
        return [*chain.alone, *chain.first, *chain.more, *chain.last]
    low, high = chain.total()
    return [low, high, *(value for value in _landmarks(dice) if low < value < high)]


def _scores(dice: Dice, values: list[int]) -> list[int]:
    return [dice.count.score(value) for value in values] if dice.count else values


def _dice(dice: Dice, certain: bool) -> Bounds:
    if dice.plain:
        return Bounds(-dice.number, dice.number) if dice.fate else Bounds(dice.number, dice.number * dice.sides)
    kept = dice.number - sum(dropped(dice.selects, dice.number))
    if not dice.explode or dice.explosion == "!!":
        values = shown_values(dice, certain=certain)
        low, high = Bounds.around(map(dice.count.score, values) if dice.count else values)
        return Bounds(low * kept, high * kept)

    chain = Links.of(dice, certain).scored(dice)
    if not dice.selects:
        return chain.total().times(Bounds(kept, kept))
    low, high = Bounds.around([*chain.alone, *chain.first, *chain.more, *chain.last])
    kind = dice.selects[0].kind
    if kind in ("dl", "dh"):
        return Bounds(low, high).times(Bounds(kept, kept + dice.number * chain.extra_draws))
    if not dice.count:
        # Every chain has an end, so there are always enough of those to keep.
        ends = Bounds.around(chain.alone + chain.last)
        low, high = (ends.low, high) if kind == "kh" else (low, ends.high)
    return Bounds(low * kept, high * kept)
