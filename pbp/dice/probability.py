"""The odds of a roll: always its range, and its mean and distribution when they can be had cheaply."""

import math
import operator
from collections import OrderedDict
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from pbp.dice.bounds import Bound, bounds
from pbp.dice.distributions import FRACTION_STEPS, Distribution, TooCostly, WorkMeter, combined, mapped, mean, selected
from pbp.dice.roll import ParsedRoll
from pbp.dice.term_distributions import term_distribution, term_mean
from pbp.dice.tree import (
    FUNCTIONS,
    Constant,
    Dice,
    FunctionCall,
    Group,
    Labelled,
    Negative,
    Node,
    Product,
    Reciprocal,
    Sum,
    dice_in,
)

# In steps of a `WorkMeter`. Every roll gets a few free, so that `1d20+5` has odds however costly its neighbours are.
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
    """What a roll can come to, and its `chance` of meeting its target.

    `min` or `max` is None where there is no bound. The others are None when they cost too much to work out.
    """

    min: int | None
    max: int | None
    mean: float | None = None
    distribution: tuple[tuple[int, float], ...] | None = None
    chance: float | None = None


_cache: OrderedDict[str, Odds] = OrderedDict()


def odds(roll: ParsedRoll, budget: Budget | None = None) -> Odds:
    """The odds of a roll, from the cache or else worked out as far as the budget allows."""
    budget = budget or Budget()
    found = _cache.get(roll.expression)
    if not found:
        allowed = min(ROLL_STEPS, budget.steps + FREE_STEPS)
        meter = WorkMeter(allowed)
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
        _cache[expression] = found
    if len(_cache) > CACHE_SIZE:
        _cache.popitem(last=False)


def forget() -> None:
    """Empties the cache of odds, so that a benchmark can time a first call."""
    _cache.clear()


def _chance(found: Odds, comparison: str, number: int) -> float | None:
    """The chance that the total passes a comparison, or None if that needs a distribution which is missing."""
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


def _work_out(tree: Node, meter: WorkMeter) -> Odds:
    """As much of a tree's odds as the meter pays for."""
    low, high = bounds(tree, certain=False)
    average = None
    distribution = None
    # The mean comes first: it is often cheap where the distribution is not.
    with suppress(TooCostly):
        parts = TreeDistributions(meter)
        # Adding 0.0 turns -0.0 into 0.0.
        average = round(parts.mean(tree), 10) + 0.0
        chances = parts.of(tree)
        if len(chances) <= MAX_OUTCOMES:
            meter.spend(4 * len(chances))
            possible = [(int(total), chance) for total, chance in chances.items() if low <= total <= high]
            distribution = tuple(sorted(possible))
    # Bounds can be wide of the mark, as in abs(2*1d6-7). Where no tail was cut, the distribution knows better.
    if distribution and not any(dice.explode or dice.rerolls for dice in dice_in(tree)):
        low = distribution[0][0]
        high = distribution[-1][0]
    return Odds(_finite(low), _finite(high), average, distribution)


def _finite(bound: Bound) -> int | None:
    return None if isinstance(bound, float) else int(bound)


class TreeDistributions:
    """The distributions of the parts of one tree, each worked out once."""

    def __init__(self, meter: WorkMeter) -> None:
        self.meter = meter
        self.known: dict[int, Distribution] = {}

    def mean(self, node: Node) -> float:
        """The node's mean, without its distribution wherever that can be avoided."""
        match node:
            case Constant():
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

    def of(self, node: Node) -> Distribution:
        """The node's distribution, worked out on first use."""
        if id(node) not in self.known:
            self.known[id(node)] = self.work_out(node)
        return self.known[id(node)]

    def work_out(self, node: Node) -> Distribution:
        """Builds the node's distribution from those of its parts."""
        meter = self.meter
        match node:
            case Constant():
                return {node.value: 1.0}
            case Dice():
                return term_distribution(node, meter)
            case Sum() | Product():
                join = operator.add if isinstance(node, Sum) else operator.mul
                return reduce(lambda one, other: combined(one, other, meter, join), map(self.of, node.parts))
            case Labelled():
                return self.of(node.part)
            case Negative():
                return mapped(self.of(node.part), lambda value: -value, meter)
            case Reciprocal():
                divisors = self.of(node.part)
                meter.spend(FRACTION_STEPS * len(divisors))
                return mapped(divisors, lambda value: Fraction(1, value), meter)
            case FunctionCall():
                return mapped(self.of(node.part), FUNCTIONS[node.function], meter)
            case Group():
                members = [self.of(part) for part in node.parts]
                # Each member is a kind of its own, and the pool always holds one of each.
                makeups = {(1,) * len(members): 1.0}
                return selected(members, makeups, node.selections, lambda value: value, meter)
