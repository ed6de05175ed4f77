"""Whether a die's faces came up as evenly as chance would have them: Pearson's chi-squared test."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import erfc, exp, lgamma, log, sqrt

# The test's approximation needs this many dice expected in each group, and this many in all.
FEWEST_EACH = 5
FEWEST = 50
# A die with more sides has its faces counted in RANGES groups.
MAX_FACES = 20
RANGES = 10


@dataclass(frozen=True)
class Group:
    low: int
    high: int
    seen: int
    expected: float


@dataclass(frozen=True)
class Spread:
    sides: int
    dice: int
    mean: float
    groups: list[Group]
    # How many dice the test needs.
    needed: int
    # How often fair dice fall at least this unevenly. None when there are too few to say.
    chance: float | None


def spread(sides: int, faces: Mapping[int, int]) -> Spread:
    """`faces` says how many times each face came up, on a die of at least two sides."""
    dice, count = sum(faces.values()), sides if sides <= MAX_FACES else RANGES
    seen = [0] * count
    for face, times in faces.items():
        seen[(face * count - 1) // sides] += times
    edges = [(place * sides // count, (place + 1) * sides // count) for place in range(count)]
    groups = [
        Group(low + 1, high, times, dice * (high - low) / sides) for (low, high), times in zip(edges, seen, strict=True)
    ]
    needed = max(FEWEST, -(-FEWEST_EACH * sides // (sides // count)))
    chance = None
    if dice >= needed:
        chance = tail(sum((each.seen - each.expected) ** 2 / each.expected for each in groups), count - 1)
    return Spread(sides, dice, sum(face * times for face, times in faces.items()) / dice, groups, needed, chance)


def tail(statistic: float, freedom: int) -> float:
    """The chance that a chi-squared variable is at least this large. Whole degrees of freedom make it a finite sum."""
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (step + odd / 2 for step in range(freedom // 2))
    terms = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, terms + odd * erfc(sqrt(half)))
