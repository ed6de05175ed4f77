"""A roll as it fell. A verifier needs only the numbers, so what is for show is worked out when it is asked for."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TypeAlias

from pbp.dice.roll import Roll
from pbp.dice.tree import Dice
from pbp.dice.writing import Working, write_dice

# The faces of one die: its first, then those of its rerolls or explosions.
Chain: TypeAlias = list[int]

STATES = {1: "success", 0: "miss", -1: "failure"}


def pool_values(dice: Dice, chains: list[Chain]) -> list[int]:
    """The values that compete to be kept and are then added or counted, in draw order."""
    if not dice.explode:
        faces = [chain[-1] for chain in chains]
        return list(map(dice.clamp.apply, faces)) if dice.clamp else faces
    if dice.explosion == "!!":
        return list(map(sum, chains))
    if dice.explosion == "!p":
        return [face - 1 if extra else face for chain in chains for extra, face in enumerate(chain)]
    return [face for chain in chains for face in chain]


class Die(NamedTuple):
    value: int
    state: str  # kept, dropped, rerolled, success, miss, or failure (one that takes a success away)
    exploded: bool = False


class Term(NamedTuple):
    notation: Dice
    label: str | None
    value: int
    chains: list[Chain]
    dropped: list[int]  # places in the pool
    discarded: bool = False  # with the whole of its group member

    @property
    def text(self) -> str:
        return write_dice(self.notation)

    @property
    def fate(self) -> bool:
        return self.notation.fate

    @property
    def sides(self) -> int:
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
        notation, dropped, places = self.notation, set(self.dropped), count()
        values = pool_values(notation, self.chains)

        def pooled(exploded: bool) -> Die:
            place = next(places)
            if self.discarded or place in dropped:
                return Die(values[place], "dropped", exploded)
            state = STATES[notation.count.score(values[place])] if notation.count else "kept"
            return Die(values[place], state, exploded)

        for chain in self.chains:
            if notation.explosion == "!!":
                yield chain[0], pooled(len(chain) > 1)
                continue
            for face in chain[:-1]:
                yield face, pooled(True) if notation.explode else Die(face, "rerolled")
            yield chain[-1], pooled(False)


class Result(NamedTuple):
    roll: Roll
    total: int
    draws: tuple[tuple[int, int], ...]
    terms: tuple[Term, ...]
    notes: tuple[str, ...]

    @property
    def success(self) -> bool | None:
        return self.roll.target.met_by(self.total) if self.roll.target else None

    @property
    def outcome(self) -> str | None:
        return {True: "Success", False: "Failure", None: None}[self.success]

    @property
    def natural(self) -> int | None:
        """20 if a kept d20 shows it, or else 1 if one shows that. A face that a clamp changed is not natural."""
        faces = {
            face
            for term in self.terms
            if term.sides == 20
            for face, die in term.faces_and_dice()
            if die.state not in ("dropped", "rerolled") and (die.value == face or not term.notation.clamp)
        }
        return 20 if 20 in faces else 1 if 1 in faces else None

    @property
    def working(self) -> str:
        """The arithmetic, with the value of each dice term in its place."""
        return Working(term.value for term in self.terms).write(self.roll.tree)
