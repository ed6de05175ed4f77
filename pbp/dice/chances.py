"""The odds of a roll: always its range, and its mean and distribution when they can be had cheaply."""

import math
import operator
from collections import OrderedDict
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from pbp.dice.bounds import bounds
from pbp.dice.pools import term_mean, term_spread
from pbp.dice.roll import Roll
from pbp.dice.spreads import FRACTION, Meter, Spread, TooDear, combined, mapped, mean, selected
from pbp.dice.tree import (
    FUNCTIONS,
    Call,
    Dice,
    Group,
    Labelled,
    Negative,
    Node,
    Number,
    Product,
    Reciprocal,
    Sum,
    dice_in,
)

# In steps of a `Meter`. Every roll gets its few free, so that `1d20+5` has odds however dear its neighbours are.
REQUEST_STEPS = 450_000
ROLL_STEPS = 300_000
FREE_STEPS = 600
MAX_OUTCOMES = 10_000
CACHE_SIZE = 256
MAX_CACHED_OUTCOMES = 1_000


class Budget:
    """One allowance of work, to be shared by all the rolls of a request."""

    def __init__(self) -> None:
        self.steps = REQUEST_STEPS


class Odds(NamedTuple):
    min: int | None
    max: int | None
    mean: float | None = None
    distribution: tuple[tuple[int, float], ...] | None = None
    chance: float | None = None


_known: OrderedDict[str, Odds] = OrderedDict()


def odds(roll: Roll, budget: Budget | None = None) -> Odds:
    budget = budget or Budget()
    found = _known.get(roll.expression)
    if not found:
        allowed = min(ROLL_STEPS, budget.steps + FREE_STEPS)
        meter = Meter(allowed)
        found = _work_out(roll.tree, meter)
        budget.steps = max(0, budget.steps - (allowed - meter.steps))
        # What failed only for want of the shared allowance may succeed in another request.
        if found.distribution or allowed == ROLL_STEPS:
            _remember(roll.expression, found)
    if roll.target and roll.target.comparison:
        return found._replace(chance=_chance(found, roll.target.comparison, roll.target.number))
    return found


def _remember(expression: str, found: Odds) -> None:
    if len(found.distribution or ()) <= MAX_CACHED_OUTCOMES:
        _known[expression] = found
    if len(_known) > CACHE_SIZE:
        _known.popitem(last=False)


def forget() -> None:
    _known.clear()


def _chance(found: Odds, comparison: str, number: int) -> float | None:
    least = -math.inf if comparison == "<=" else number
    most = math.inf if comparison == ">=" else number
    low = -math.inf if found.min is None else found.min
    high = math.inf if found.max is None else found.max
    if high < least or low > most:
        return 0.0
    if least <= low and high <= most:
        return 1.0
    if not found.distribution:
        return None
    return round(math.fsum([chance for total, chance in found.distribution if least <= total <= most]), 12)


def _work_out(tree: Node, meter: Meter) -> Odds:
    low, high = bounds(tree, certain=False)
    average = distribution = None
    # The mean comes first: it is often cheap where the distribution is not.
    with suppress(TooDear):
        spreads = Spreads(meter)
        average = round(spreads.mean(tree), 10) + 0.0
        spread = spreads.of(tree)
        if len(spread) <= MAX_OUTCOMES:
            meter.spend(4 * len(spread))
            distribution = tuple(sorted((int(total), p) for total, p in spread.items() if low <= total <= high))
    # Bounds can be wide of the mark, as in abs(2*1d6-7). Where no tail was cut, the distribution knows better.
    if distribution and not any(dice.explode or dice.rerolls for dice in dice_in(tree)):
        low, high = distribution[0][0], distribution[-1][0]
    least, most = (None if isinstance(end, float) else int(end) for end in (low, high))
    return Odds(least, most, average, distribution)


class Spreads:
    """The distributions of the parts of one tree, each worked out once."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.known: dict[int, Spread] = {}

    def mean(self, node: Node) -> float:
        match node:
            case Number():
                return float(node.value)
            case Dice() if (shortcut := term_mean(node, self.meter)) is not None:
                return shortcut
            case Sum():
                return math.fsum(map(self.mean, node.parts))
            case Product():
                # No die is in two factors, so they are independent. Fractions, because a float could overflow midway.
                return float(math.prod(Fraction(self.mean(part)) for part in node.parts))
            case Labelled():
                return self.mean(node.part)
            case Negative():
                return -self.mean(node.part)
        return mean(self.of(node))

    def of(self, node: Node) -> Spread:
        if id(node) not in self.known:
            self.known[id(node)] = self.work_out(node)
        return self.known[id(node)]

    def work_out(self, node: Node) -> Spread:
        meter = self.meter
        match node:
            case Number():
                return {node.value: 1.0}
            case Dice():
                return term_spread(node, meter)
            case Sum() | Product():
                join = operator.add if isinstance(node, Sum) else operator.mul
                return reduce(lambda one, other: combined(one, other, meter, join), map(self.of, node.parts))
            case Labelled():
                return self.of(node.part)
            case Negative():
                return mapped(self.of(node.part), lambda value: -value, meter)
            case Reciprocal():
                divisors = self.of(node.part)
                meter.spend(FRACTION * len(divisors))
                return mapped(divisors, lambda value: Fraction(1, value), meter)
            case Call():
                return mapped(self.of(node.part), FUNCTIONS[node.function], meter)
            case Group():
                members = [self.of(part) for part in node.parts]
                return selected(members, {(1,) * len(members): 1.0}, node.selects, lambda value: value, meter)
