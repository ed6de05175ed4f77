"""A parsed roll, and its target."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pbp.dice.tree import Condition, Node, dice_in
from pbp.dice.writing import ReadingWriter


class Target(NamedTuple):
    """The number that a roll's total is compared with, as in `vs DC 15`."""

    number: int
    comparison: str | None  # None for a bare `vs 45`, which does not say which way the game plays
    text: str

    def met_by(self, total: int) -> bool | None:
        """Whether this total succeeds, or None if the target does not say which way to compare."""
        if not self.comparison:
            return None
        return Condition(self.comparison, self.number).holds(total)


@dataclass(frozen=True, slots=True)
class ParsedRoll:
    """One roll that has been parsed and checked, and is ready for `evaluate`. `expression` is its canonical form."""

    expression: str
    # How many dice it has, before rerolls and explosions.
    dice: int
    # Whether its total is a number of successes.
    counts: bool
    tree: Node = field(repr=False)
    label: str | None = None
    target: Target | None = None
    notes: tuple[str, ...] = ()

    @property
    def likely_draws(self) -> float:
        """How many faces it draws on average, with its rerolls and explosions."""
        return sum(term.likely_draws for term in dice_in(self.tree))

    @property
    def reading(self) -> str:
        """The roll written for people, with spaces and labels: `1d20 + 3 [STR]`."""
        return ReadingWriter().write(self.tree)
