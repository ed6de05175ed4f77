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
    Constant,
    Dice,
    Faces,
    FunctionCall,
    Group,
    Labelled,
    Negative,
    Node,
    Product,
    Reciprocal,
    Sum,
    drop_counts,
)
from pbp.errors import Refusal

# The only floats are the two infinities.
Bound: TypeAlias = int | Fraction | float

MIN_REACHABLE_CHANCE = 1e-6


class Bounds(NamedTuple):
    """The least and the most that a value can be."""

    low: Bound
    high: Bound

    @classmethod
    def around(cls, values: Iterable[Bound]) -> "Bounds":
        """The narrowest bounds that hold all of these values."""
        values = list(values)
        return cls(min(values), max(values))

    def plus(self, other: "Bounds") -> "Bounds":
        """The bounds of a sum of two values."""
        return Bounds(self.low + other.low, self.high + other.high)

    def times(self, other: "Bounds") -> "Bounds":
        """The bounds of a product of two values."""
        return Bounds.around([_times(mine, theirs) for mine in self for theirs in other])


def _times(one: Bound, other: Bound) -> Bound:
    """Multiplies two bounds. Zero times infinity is zero."""
    if not one or not other:
        return 0
    if isinstance(one, float) or isinstance(other, float):
        return math.inf if (one > 0) == (other > 0) else -math.inf
    return one * other


def bounds(node: Node, *, certain: bool) -> Bounds:
    """The least and the most that a node can come to.

    Refuses a divisor that reaches zero, and any step too large for a ledger.
    """
    found = _bounds(node, certain)
    if certain and (found.low < -MAX_TOTAL or found.high > MAX_TOTAL):
        raise Refusal(f"This can come to more than {MAX_TOTAL:,}, the largest number that a roll may hold.")
    return found


def _bounds(node: Node, certain: bool) -> Bounds:
    if isinstance(node, Constant):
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
        case FunctionCall(function="abs"):
            return Bounds(max(low, -high, 0), max(-low, high))
        case FunctionCall():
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
    lowest, highest = drop_counts(node.selections, len(parts))
    kept = slice(lowest, len(parts) - highest)
    return Bounds(sum(sorted(lows)[kept]), sum(sorted(highs)[kept]))


def _boundary_values(dice: Dice) -> set[int]:
    """The numbers at and beside each one that a modifier names. Between them, all faces behave alike."""
    conditions = [condition for _, condition in dice.rerolls]
    if dice.explode:
        conditions.append(dice.explode.condition)
    if dice.count:
        conditions.append(dice.count.success)
        if dice.count.failure:
            conditions.append(dice.count.failure)
    values = {dice.faces[0], dice.faces[-1]}
    for _, number in conditions:
        values.update(range(number - 1, number + 3))
    return values


def _reaches_cap(again: Faces, certain: bool) -> bool:
    """Whether to allow for a die that is drawn again on these faces until MAX_EXTRA_DRAWS stops it."""
    return certain or again.share**MAX_EXTRA_DRAWS > MIN_REACHABLE_CHANCE


class ChainSamples(NamedTuple):
    """Samples of the values that an exploding die can show, the extremes among them.

    A die either stands `alone`, or makes a chain: a `first` face that explodes, `more` that do, and a `last`.
    """

    alone: list[int]
    first: list[int]
    more: list[int]
    last: list[int]
    extra_draws: float

    @classmethod
    def of(cls, dice: Dice, certain: bool) -> "ChainSamples":
        """The samples for one die of this term."""
        kind = dice.explosion
        faces = [face for face in _boundary_values(dice) if face in dice.faces]
        first = [face for face in faces if face in dice.exploding]
        alone = [face for face in faces if face not in dice.exploding]
        can_end_on_any_face = kind == "xo" or _reaches_cap(dice.exploding, certain)
        last = faces if can_end_on_any_face else alone
        if kind == "xo":
            extra_draws: float = 1
        elif certain:
            extra_draws = MAX_EXTRA_DRAWS
        else:
            extra_draws = math.inf
        penalty = 1 if kind == "!p" else 0
        more = [face - penalty for face in first]
        last = [face - penalty for face in last]
        return cls(alone, first, more, last, extra_draws)

    def scored(self, dice: Dice) -> "ChainSamples":
        """The samples as successes and failures, if the term counts them."""
        return self._replace(
            alone=_scores(dice, self.alone),
            first=_scores(dice, self.first),
            more=_scores(dice, self.more),
            last=_scores(dice, self.last),
        )

    def total(self) -> Bounds:
        """The bounds of one die with all of its extra dice."""
        more = Bounds.around(self.more).times(Bounds(0, self.extra_draws - 1))
        exploded = Bounds.around(self.first).plus(more).plus(Bounds.around(self.last))
        return Bounds.around([*self.alone, *exploded])


def shown_values(dice: Dice, *, certain: bool = False) -> list[Bound]:
    """A sample of what one die can show, with the extremes and both sides of every test in it."""
    if not dice.explode:
        faces = [face for face in _boundary_values(dice) if face in dice.faces]
        if not _reaches_cap(dice.rerolled_always, certain):
            faces = [face for face in faces if face not in dice.rerolled_always]
        return [dice.clamp.apply(face) if dice.clamp else face for face in faces]
    chain = ChainSamples.of(dice, certain)
    if dice.explosion != "!!":
        return [*chain.alone, *chain.first, *chain.more, *chain.last]
    low, high = chain.total()
    return [low, high, *(value for value in _boundary_values(dice) if low < value < high)]


def _scores(dice: Dice, values: list[int]) -> list[int]:
    return [dice.count.score(value) for value in values] if dice.count else values


def _dice(dice: Dice, certain: bool) -> Bounds:
    if dice.plain:
        if dice.fate:
            return Bounds(-dice.number, dice.number)
        return Bounds(dice.number, dice.number * dice.sides)
    kept = dice.number - sum(drop_counts(dice.selections, dice.number))
    if not dice.explode or dice.explosion == "!!":
        values = shown_values(dice, certain=certain)
        low, high = Bounds.around(map(dice.count.score, values) if dice.count else values)
        return Bounds(low * kept, high * kept)

    chain = ChainSamples.of(dice, certain).scored(dice)
    if not dice.selections:
        return chain.total().times(Bounds(kept, kept))
    low, high = Bounds.around([*chain.alone, *chain.first, *chain.more, *chain.last])
    kind = dice.selections[0].kind
    if kind in ("dl", "dh"):
        return Bounds(low, high).times(Bounds(kept, kept + dice.number * chain.extra_draws))
    if not dice.count:
        # Every chain has an end, so there are always enough of those to keep.
        ends = Bounds.around(chain.alone + chain.last)
        if kind == "kh":
            low = ends.low
        else:
            high = ends.high
    return Bounds(low * kept, high * kept)
