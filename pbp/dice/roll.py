"""A roll that has been read and checked, and is ready to be thrown."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pbp.dice.tree import Node, Point, dice_in
from pbp.dice.writing import Reading


class Target(NamedTuple):
    number: int
    comparison: str | None  # None for a bare `vs 45`, which does not say which way the game plays
    text: str

    def met_by(self, total: int) -> bool | None:
        return Point(self.comparison, self.number).holds(total) if self.comparison else None


@dataclass(frozen=True, slots=True)
class Roll:
    expression: str
    dice: int
    counts: bool
    tree: Node = field(repr=False)
    label: str | None = None
    target: Target | None = None
    notes: tuple[str, ...] = ()

    @property
    def likely_draws(self) -> float:
        return sum(term.likely_draws for term in dice_in(self.tree))

    @property
    def reading(self) -> str:
        """How the roll was read, for people."""
        return Reading().write(self.tree)
