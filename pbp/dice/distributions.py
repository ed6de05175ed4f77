"""Arithmetic on probability distributions.

Every step is paid for from a `WorkMeter` before it is taken, so that no roll can keep a server busy.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from pbp.dice.tree import Exact, Selection, drop_counts

# The chance of each value.
Distribution: TypeAlias = dict[Exact, float]
# How many dice of each kind a pool holds.
Makeup: TypeAlias = tuple[int, ...]

# Chains of explosions are followed until they are less likely than this.
NEGLIGIBLE = 1e-15

# Costs, in steps. A step is one pass of the innermost loop.
OVERHEAD_STEPS = 40
FRACTION_STEPS = 40
BINOMIAL_STEPS = 8


class TooCostly(Exception):
    """The work would take more steps than the meter has left."""


class WorkMeter:
    """The steps of work that one roll's odds may still take."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def afford(self, steps: float) -> None:
        """Raises TooCostly unless this many steps are left."""
        if steps > self.steps:
            raise TooCostly

    def spend(self, steps: int) -> None:
        """Takes the steps of one operation off the meter, or raises TooCostly."""
        self.afford(steps + OVERHEAD_STEPS)
        self.steps -= steps + OVERHEAD_STEPS


def _unit_cost(*distributions: Distribution) -> int:
    """How many steps one sum or product of these values takes."""
    denominators = [
        value.denominator for distribution in distributions for value in distribution if type(value) is not int
    ]
    if not denominators:
        return 1
    return FRACTION_STEPS + max(denominators).bit_length() // 4


def mixed(chances: Iterable[tuple[Exact, float]]) -> Distribution:
    """A distribution from (value, chance) pairs, with the chances of equal values added up."""
    distribution: Distribution = defaultdict(float)
    for value, chance in chances:
        distribution[value] += chance
    return distribution


def mapped(distribution: Distribution, function: Callable[[Exact], Exact], meter: WorkMeter) -> Distribution:
    """The distribution of a function of the value."""
    meter.spend(len(distribution) * (3 + _unit_cost(distribution)))
    return mixed((function(value), chance) for value, chance in distribution.items())


def combined(
    one: Distribution, other: Distribution, meter: WorkMeter, join: Callable[[Exact, Exact], Exact] = operator.add
) -> Distribution:
    """The distribution of the sum of two independent values, or of another `join` of them."""
    unit_cost = _unit_cost(one, other)
    if join is operator.mul:
        # Products rarely coincide, so they fill a far larger table than sums do.
        unit_cost += 1
    meter.spend((len(one) + 1) * (len(other) + 1) * unit_cost)
    distribution: Distribution = defaultdict(float)
    for value, chance in one.items():
        for other_value, other_chance in other.items():
            distribution[join(value, other_value)] += chance * other_chance
    return distribution


def trimmed(distribution: Distribution) -> Distribution:
    """The distribution without its negligible values."""
    return {value: chance for value, chance in distribution.items() if chance > NEGLIGIBLE}


def mean(distribution: Distribution) -> float:
    """The expected value of a distribution."""
    # Measured from one of the values, so that a large bonus does not magnify rounding errors.
    origin = next(iter(distribution))
    return origin + math.fsum((value - origin) * chance for value, chance in distribution.items())


def binomial(tries: int, hits: int, chance: float) -> float:
    """The chance of exactly `hits` in `tries`, when each try hits with `chance`."""
    if not 0 < chance < 1:
        certain_hits = tries if chance else 0
        return 1.0 if hits == certain_hits else 0.0
    ways = math.lgamma(tries + 1) - math.lgamma(hits + 1) - math.lgamma(tries - hits + 1)
    return math.exp(ways + math.log(chance) * hits + math.log1p(-chance) * (tries - hits))


def selected(
    kinds: Sequence[Distribution],
    makeups: dict[Makeup, float],
    selections: tuple[Selection, ...],
    worth: Callable[[Exact], Exact],
    meter: WorkMeter,
) -> Distribution:
    """The distribution of the total `worth` of what a keep or drop leaves of a pool.

    `kinds` has the distribution of each kind of die in the pool, and `makeups` the chance of each mix of them. Values
    are visited from the end that is kept. At each, some of the remaining dice turn out to show it. They count first
    against the dice to skip, and then against those to keep.
    """
    unit_cost = _unit_cost(*kinds)
    meter.spend(sum(map(len, kinds)) * (8 + unit_cost) + len(makeups) * 10)
    lowest, highest = drop_counts(selections, max(map(sum, makeups)))
    falling = lowest >= highest
    # For each (dice not yet given a value, how many to skip, how many to keep), the chance of each total so far.
    states: dict[tuple[Makeup, int, int], Distribution] = {}
    for makeup, chance in makeups.items():
        lowest, highest = drop_counts(selections, sum(makeup))
        skip = highest if falling else lowest
        keep = sum(makeup) - lowest - highest
        states[makeup, skip, keep] = {0: chance}

    done: Distribution = defaultdict(float)
    for value, kind, chance in _visits(kinds, falling):
        before = states
        states = defaultdict(lambda: defaultdict(float))
        for (makeup, skip, keep), totals in before.items():
            # As many hits as there are dice to skip and keep, or more, all come to the same.
            enough = min(makeup[kind], skip + keep)
            meter.spend((enough + 1) * (len(totals) * unit_cost + len(makeup) // 8 + 20) - OVERHEAD_STEPS // 2)
            shares = [binomial(makeup[kind], hits, chance) for hits in range(enough)]
            shares.append(max(0.0, 1 - sum(shares)))
            # At the last value of a kind, all of its remaining dice must show it.
            fewest = enough if chance == 1 else 0
            for hits in range(fewest, enough + 1):
                taken = max(0, hits - skip)
                rest = (*makeup[:kind], makeup[kind] - hits, *makeup[kind + 1 :])
                after = done if taken == keep else states[rest, max(0, skip - hits), keep - taken]
                gain = worth(value) * taken
                share = shares[hits]
                for total, total_chance in totals.items():
                    after[total + gain] += total_chance * share
    return done


def selected_mean(
    distribution: Distribution,
    size: int,
    selections: tuple[Selection, ...],
    worth: Callable[[Exact], Exact],
    meter: WorkMeter,
) -> float:
    """The mean of what `selected` gives for dice of one kind, at a small part of its cost."""
    meter.spend(len(distribution) * size * BINOMIAL_STEPS)
    lowest, highest = drop_counts(selections, size)
    total = at_least = kept_above = 0.0
    for value in sorted(distribution, reverse=True):
        at_least = min(1.0, at_least + distribution[value])
        kept = math.fsum(
            binomial(size, hits, at_least) * (min(hits, size - lowest) - highest)
            for hits in range(highest + 1, size + 1)
        )
        total += worth(value) * (kept - kept_above)
        kept_above = kept
    return total


def _visits(kinds: Sequence[Distribution], falling: bool) -> list[tuple[Exact, int, float]]:
    """Each value of each kind in order, with the chance that a die shows it if it showed none before it."""
    visits = []
    for kind, distribution in enumerate(kinds):
        remaining = 0.0
        for value in sorted(distribution, reverse=not falling):
            remaining += distribution[value]
            visits.append((value, kind, distribution[value] / remaining if remaining else 1.0))
    return sorted(visits, key=operator.itemgetter(0), reverse=falling)
