"""The result of a roll: its total, its terms and each of their dice.

A verifier needs only the numbers, so what is for show is worked out when it is asked for.
"""

from collections.abc import Iterator
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from pbp.dice.roll import ParsedRoll
from pbp.dice.tree import Dice
from pbp.dice.writing import WorkingWriter, write_dice

# The faces of one die: its first, then those of its rerolls or explosions.
Chain: TypeAlias = list[int]


# What became of a die. A failure takes a success away. Plain strings, because a Die is stored as JSON just as it is.
DieState: TypeAlias = Literal["kept", "dropped", "rerolled", "success", "miss", "failure"]


STATE_BY_SCORE: dict[int, DieState] = {1: "success", 0: "miss", -1: "failure"}


def pool_values(dice: Dice, chains: list[Chain]) -> list[int]:
    """The values that compete to be kept and are then added or counted, in draw order."""
    if not dice.explode:
        faces = [chain[-1] for chain in chains]
        return list(map(dice.clamp.apply, faces)) if dice.clamp else faces
    if dice.explosion == "!!":
        return list(map(sum, chains))
    if dice.explosion == "!p":
        # Each extra die of a penetrating chain is worth one less.
        return [face - 1 if index else face for chain in chains for index, face in enumerate(chain)]
    return [face for chain in chains for face in chain]


class Die(NamedTuple):
    """One die as it is shown."""

    value: int
    state: DieState
    exploded: bool = False


class Term(NamedTuple):
    """A dice term as it fell."""

    notation: Dice
    label: str | None
    value: int
    chains: list[Chain]
    dropped: list[int]  # indexes in `pool_values`
    discarded: bool = False  # with the whole of its group member

    @property
    def text(self) -> str:
        """The term in canonical form, such as `4d6kh3`."""
        return write_dice(self.notation)

    @property
    def fate(self) -> bool:
        """Whether these are Fate dice."""
        return self.notation.fate

    @property
    def sides(self) -> int:
        """How many sides each die has."""
        return self.notation.sides

    @property
    def dice(self) -> tuple[Die, ...]:
        """Every die, in the order in which to show them."""
        dice = [die for _, die in self.faces_and_dice()]
        if self.notation.sort:
            dice.sort(key=lambda die: die.value, reverse=self.notation.sort == "sd")
        return tuple(dice)

    def faces_and_dice(self) -> Iterator[tuple[int, Die]]:
        """Each die in draw order, after the face that it first showed."""
        notation = self.notation
        dropped = set(self.dropped)
        indexes = count()
        values = pool_values(notation, self.chains)

        def pooled(exploded: bool) -> Die:
            """The next die of the pool."""
            index = next(indexes)
            value = values[index]
            if self.discarded or index in dropped:
                return Die(value, "dropped", exploded)
            if notation.count:
                return Die(value, STATE_BY_SCORE[notation.count.score(value)], exploded)
            return Die(value, "kept", exploded)

        for chain in self.chains:
            if notation.explosion == "!!":
                yield chain[0], pooled(len(chain) > 1)
                continue
            for face in chain[:-1]:
                if notation.explode:
                    yield face, pooled(True)
                else:
                    yield face, Die(face, "rerolled")
            yield chain[-1], pooled(False)


class Result(NamedTuple):
    """A roll as it fell. `draws` has the (sides, face) of every draw in order, as the ledger records them."""

    roll: ParsedRoll
    total: int
    draws: tuple[tuple[int, int], ...]
    terms: tuple[Term, ...]
    notes: tuple[str, ...]

    @property
    def success(self) -> bool | None:
        """Whether the total meets the target, or None if there is nothing to decide that by."""
        return self.roll.target.met_by(self.total) if self.roll.target else None

    @property
    def outcome(self) -> str | None:
        """`success` as the word that is shown and signed."""
        if self.success is None:
            return None
        return "Success" if self.success else "Failure"

    @property
    def natural(self) -> int | None:
        """20 if a kept d20 shows it, or else 1 if one shows that. A face that a clamp changed is not natural."""
        faces = set()
        for term in self.terms:
            if term.sides != 20:
                continue
            for face, die in term.faces_and_dice():
                clamped = term.notation.clamp and die.value != face
                if die.state not in ("dropped", "rerolled") and not clamped:
                    faces.add(face)
        if 20 in faces:
            return 20
        return 1 if 1 in faces else None

    @property
    def working(self) -> str:
        """The arithmetic, with each dice term replaced by its value: `14 + 5`."""
        return WorkingWriter(term.value for term in self.terms).write(self.roll.tree)
