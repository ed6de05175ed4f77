"""The odds of a roll."""

from typing import NamedTuple

from pbp.dice.bounds import bounds
from pbp.dice.roll import Roll


class Budget:
    """One allowance of work, shared by the rolls of a request."""


class Odds(NamedTuple):
    min: int | None
    max: int | None
    mean: float | None = None
    distribution: tuple[tuple[int, float], ...] | None = None
    chance: float | None = None


def odds(roll: Roll, budget: Budget | None = None) -> Odds:
    low, high = (None if isinstance(end, float) else int(end) for end in bounds(roll.tree, certain=False))
    return Odds(low, high)
