"""Arithmetic on probability distributions. Every step is paid for before it is taken, so none can hold a worker."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from pbp.dice.tree import Exact, Select, dropped

# The chance of each value.
Spread: TypeAlias = dict[Exact, float]
# How many dice of each kind a pool holds.
Hand: TypeAlias = tuple[int, ...]

# Chains of explosions are followed until they are less likely than this.
NEGLIGIBLE = 1e-15

# Costs, in steps. A step is one turn of the innermost loop.
OVERHEAD = 40
FRACTION = 40
BINOMIAL = 8


class TooDear(Exception):
    pass


class Meter:
    def __init__(self, steps: int) -> None:
        self.steps = steps

    def afford(self, steps: float) -> None:
        if steps > self.steps:
            raise TooDear

    def spend(self, steps: int) -> None:
        self.afford(steps + OVERHEAD)
        self.steps -= steps + OVERHEAD


def _dearness(*spreads: Spread) -> int:
    """How many steps one sum or product of these values takes."""
    denominators = [value.denominator for spread in spreads for value in spread if type(value) is not int]
    return FRACTION + max(denominators).bit_length() // 4 if denominators else 1


def mixed(chances: Iterable[tuple[Exact, float]]) -> Spread:
    spread: Spread = defaultdict(float)
    for value, chance in chances:
        spread[value] += chance
    return spread


def mapped(spread: Spread, function: Callable[[Exact], Exact], meter: Meter) -> Spread:
    meter.spend(len(spread) * (3 + _dearness(spread)))
    return mixed((function(value), chance) for value, chance in spread.items())


def combined(one: Spread, other: Spread, meter: Meter, join: Callable[[Exact, Exact], Exact] = operator.add) -> Spread:
    # Products rarely coincide, so they fill a far larger table than sums do.
    meter.spend((len(one) + 1) * (len(other) + 1) * (_dearness(one, other) + (join is operator.mul)))
    spread: Spread = defaultdict(float)
    for value, chance in one.items():
        for other_value, other_chance in other.items():
            spread[join(value, other_value)] += chance * other_chance
    return spread


def trimmed(spread: Spread) -> Spread:
    return {value: chance for value, chance in spread.items() if chance > NEGLIGIBLE}


def mean(spread: Spread) -> float:
    # Measured from one of the values, so that a large bonus does not magnify rounding errors.
    origin = next(iter(spread))
    return origin + math.fsum((value - origin) * chance for value, chance in spread.items())


def binomial(tries: int, hits: int, chance: float) -> float:
    if not 0 < chance < 1:
        return float(hits == (tries if chance else 0))
    ways = math.lgamma(tries + 1) - math.lgamma(hits + 1) - math.lgamma(tries - hits + 1)
    return math.exp(ways + math.log(chance) * hits + math.log1p(-chance) * (tries - hits))


def selected(
    kinds: Sequence[Spread],
    hands: dict[Hand, float],
    selects: tuple[Select, ...],
    worth: Callable[[Exact], Exact],
    meter: Meter,
) -> Spread:
    """The worth of what is kept from a pool, given each kind of die in it and the chance of each hand.

    Values are visited from the end that is kept. At each, some of the dice not yet placed turn out to show it, and
    they use up first the places that are skipped and then those that are kept.
    """
    dearness = _dearness(*kinds)
    meter.spend(sum(map(len, kinds)) * (8 + dearness) + len(hands) * 10)
    lowest, highest = dropped(selects, max(map(sum, hands)))
    falling = lowest >= highest
    states: dict[tuple[Hand, int, int], Spread] = {}
    for hand, chance in hands.items():
        lowest, highest = dropped(selects, sum(hand))
        states[hand, highest if falling else lowest, sum(hand) - lowest - highest] = {0: chance}

    done: Spread = defaultdict(float)
    for value, kind, chance in _visits(kinds, falling):
        before, states = states, defaultdict(lambda: defaultdict(float))
        for (hand, skip, keep), totals in before.items():
            # As many as fill every place, or more, all come to the same.
            enough = min(hand[kind], skip + keep)
            meter.spend((enough + 1) * (len(totals) * dearness + len(hand) // 8 + 20) - OVERHEAD // 2)
            shares = [binomial(hand[kind], hits, chance) for hits in range(enough)]
            shares.append(max(0.0, 1 - sum(shares)))
            for hits in range(enough if chance == 1 else 0, enough + 1):
                taken = max(0, hits - skip)
                rest = (*hand[:kind], hand[kind] - hits, *hand[kind + 1 :])
                after = done if taken == keep else states[rest, max(0, skip - hits), keep - taken]
                gain, share = worth(value) * taken, shares[hits]
                for total, total_chance in totals.items():
                    after[total + gain] += total_chance * share
    return done


def selected_mean(
    spread: Spread, size: int, selects: tuple[Select, ...], worth: Callable[[Exact], Exact], meter: Meter
) -> float:
    """The mean of what `selected` gives for dice of one kind, at a small part of its cost."""
    meter.spend(len(spread) * size * BINOMIAL)
    lowest, highest = dropped(selects, size)
    total = at_least = kept_above = 0.0
    for value in sorted(spread, reverse=True):
        at_least = min(1.0, at_least + spread[value])
        kept = math.fsum(
            binomial(size, hits, at_least) * (min(hits, size - lowest) - highest)
            for hits in range(highest + 1, size + 1)
        )
        total, kept_above = total + worth(value) * (kept - kept_above), kept
    return total


def _visits(kinds: Sequence[Spread], falling: bool) -> list[tuple[Exact, int, float]]:
    """Each value of each kind in order, with the chance that a die shows it if it showed none before it."""
    visits = []
    for kind, spread in enumerate(kinds):
        remaining = 0.0
        for value in sorted(spread, reverse=not falling):
            remaining += spread[value]
            visits.append((value, kind, spread[value] / remaining if remaining else 1.0))
    return sorted(visits, key=operator.itemgetter(0), reverse=falling)
