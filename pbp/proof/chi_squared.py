"""Whether a die's faces came up as evenly as chance would have them: Pearson's chi-squared test."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, erfc, exp, lgamma, log, sqrt

# The test's approximation needs this many dice expected in each group, and this many in all.
MIN_EXPECTED = 5
MIN_DICE = 50
# A die with more sides has its faces counted in RANGES groups.
MAX_FACES = 20
RANGES = 10


@dataclass(frozen=True)
class FaceGroup:
    """One face, or a range of them, with how often it came up and how often a fair die would show it."""

    low: int
    high: int
    seen: int
    expected: float


@dataclass(frozen=True)
class FaceCounts:
    """How the dice of one size fell, and the test's verdict on that."""

    sides: int
    dice: int
    mean: float
    groups: list[FaceGroup]
    # How many dice the test needs.
    needed: int
    # How often fair dice fall at least this unevenly. None when there are too few to say.
    chance: float | None


def count_faces(sides: int, faces: Mapping[int, int]) -> FaceCounts:
    """Groups the faces of a die with at least two sides, and tests them. `faces` says how often each came up."""
    dice = sum(faces.values())
    group_count = sides if sides <= MAX_FACES else RANGES
    seen = [0] * group_count
    for face, times in faces.items():
        seen[(face * group_count - 1) // sides] += times
    groups = []
    for index, times in enumerate(seen):
        below = index * sides // group_count
        high = (index + 1) * sides // group_count
        groups.append(FaceGroup(below + 1, high, times, expected=dice * (high - below) / sides))

    smallest_group = sides // group_count
    needed = max(MIN_DICE, ceil(MIN_EXPECTED * sides / smallest_group))
    chance = None
    if dice >= needed:
        statistic = sum((group.seen - group.expected) ** 2 / group.expected for group in groups)
        chance = tail(statistic, group_count - 1)
    mean = sum(face * times for face, times in faces.items()) / dice
    return FaceCounts(sides, dice, mean, groups, needed, chance)


def tail(statistic: float, freedom: int) -> float:
    """The chance that a chi-squared variable is at least this large. Whole degrees of freedom make it a finite sum."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    odd = freedom % 2
    powers = (step + odd / 2 for step in range(freedom // 2))
    terms = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, terms + odd * erfc(sqrt(half)))
