"""Throws a roll. Ledgers are replayed through this, so the draws it asks for and its totals may never change."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from pbp.dice.limits import MAX_EXTRA_DRAWS
from pbp.dice.roll import Roll
from pbp.dice.tree import (
    FUNCTIONS,
    Call,
    Dice,
    Exact,
    Group,
    Labelled,
    Negative,
    Node,
    Number,
    Product,
    Reciprocal,
    Select,
    Sum,
    dropped,
)
from pbp.dice.writing import Working, write_dice

STOPPED = f"A die stopped after {MAX_EXTRA_DRAWS} extra draws."
STATES = {1: "success", 0: "miss", -1: "failure"}


class Die(NamedTuple):
    value: int
    state: str  # kept, dropped, rerolled, success, miss or failure
    exploded: bool = False


class Term(NamedTuple):
    text: str
    label: str | None
    value: int
    fate: bool
    dice: tuple[Die, ...]
    sides: int


class Result(NamedTuple):
    total: int
    draws: tuple[tuple[int, int], ...]
    success: bool | None
    natural: int | None
    notes: tuple[str, ...]
    terms: tuple[Term, ...]
    roll: Roll

    @property
    def outcome(self) -> str | None:
        return None if self.success is None else "Success" if self.success else "Failure"

    @property
    def working(self) -> str:
        """The arithmetic, with the value of each dice term in its place."""
        return Working(term.value for term in self.terms).write(self.roll.tree)


def evaluate(roll: Roll, draw: Callable[[int], int]) -> Result:
    """`draw(sides)` gives the next face, from 1 to `sides`."""
    throw = Throw(draw)
    total = int(throw.value(roll.tree, None))
    success = roll.target.met_by(total) if roll.target else None
    notes = (STOPPED,) if throw.stopped else ()
    return Result(total, tuple(throw.draws), success, natural(throw.terms), notes, tuple(throw.terms), roll)


def natural(terms: list[Term]) -> int | None:
    """20 if a kept d20 shows it, or else 1 if one shows that."""
    shown = {
        20 if die.exploded and die.value > 20 else die.value
        for term in terms
        if term.sides == 20
        for die in term.dice
        if die.state not in ("dropped", "rerolled")
    }
    return 20 if 20 in shown else 1 if 1 in shown else None


def leaving(values: Sequence[Exact], selects: tuple[Select, ...]) -> list[int]:
    """The places of the values that are dropped. Of two equal values, the later goes first."""
    lowest, highest = dropped(selects, len(values))
    rising = sorted(reversed(range(len(values))), key=values.__getitem__)
    falling = sorted(rising[lowest:], key=values.__getitem__, reverse=True) if highest else []
    return rising[:lowest] + falling[:highest]


class Throw:
    def __init__(self, draw: Callable[[int], int]) -> None:
        self.draw = draw
        self.draws: list[tuple[int, int]] = []
        self.terms: list[Term] = []
        self.stopped = False

    def value(self, node: Node, label: str | None) -> Exact:
        match node:
            case Number():
                return node.value
            case Dice():
                return self.term(node, label)
            case Sum():
                return sum([self.value(part, label) for part in node.parts])
            case Labelled():
                return self.value(node.part, node.label)
            case Negative():
                return -self.value(node.part, label)
            case Product():
                return math.prod([self.value(part, label) for part in node.parts])
            case Reciprocal():
                return 1 / Fraction(self.value(node.part, label))
            case Call():
                return FUNCTIONS[node.function](self.value(node.part, label))
            case Group():
                return self.group(node, label)

    def group(self, group: Group, label: str | None) -> Exact:
        values, starts = [], [len(self.terms)]
        for member in group.parts:
            values.append(self.value(member, label))
            starts.append(len(self.terms))
        for place in leaving(values, group.selects):
            values[place] = 0
            for index in range(starts[place], starts[place + 1]):
                term = self.terms[index]
                dice = [
                    die if die.state == "rerolled" else Die(die.value, "dropped", die.exploded) for die in term.dice
                ]
                self.terms[index] = term._replace(dice=tuple(dice))
        return sum(values)

    def term(self, dice: Dice, label: str | None) -> int:
        throw_one = self.rerolling if dice.rerolls else self.exploding if dice.explode else self.single
        pool: list[Die] = []
        for _ in range(dice.number):
            throw_one(dice, pool)
        if dice.selects:
            standing = [index for index, die in enumerate(pool) if die.state == "kept"]
            for place in leaving([pool[index].value for index in standing], dice.selects):
                die = pool[standing[place]]
                pool[standing[place]] = Die(die.value, "dropped", die.exploded)
        value = 0
        for index, die in enumerate(pool):
            if die.state == "kept" and dice.count:
                score = dice.count.score(die.value)
                pool[index] = Die(die.value, STATES[score], die.exploded)
                value += score
            elif die.state == "kept":
                value += die.value
        if dice.sort:
            pool.sort(key=lambda die: die.value, reverse=dice.sort == "sd")
        self.terms.append(Term(write_dice(dice), label, value, dice.fate, tuple(pool), dice.sides))
        return value

    def face(self, dice: Dice) -> int:
        face = self.draw(dice.sides)
        self.draws.append((dice.sides, face))
        return face - 2 if dice.fate else face

    def single(self, dice: Dice, pool: list[Die]) -> None:
        face = self.face(dice)
        pool.append(Die(dice.clamp.apply(face) if dice.clamp else face, "kept"))

    def rerolling(self, dice: Dice, pool: list[Die]) -> None:
        once_is_spent = False
        for extra in range(MAX_EXTRA_DRAWS + 1):
            face = self.face(dice)
            if face not in dice.rerolled_always:
                if once_is_spent or face not in dice.rerolled_once:
                    break
                once_is_spent = True
            if extra == MAX_EXTRA_DRAWS:
                self.stopped = True
            else:
                pool.append(Die(face, "rerolled"))
        pool.append(Die(face, "kept"))

    def exploding(self, dice: Dice, pool: list[Die]) -> None:
        kind = dice.explode and dice.explode.kind
        faces = [self.face(dice)]
        while faces[-1] in dice.exploding and not (kind == "xo" and len(faces) > 1):
            if len(faces) > MAX_EXTRA_DRAWS:
                self.stopped = True
                break
            faces.append(self.face(dice))
        if kind == "!!":
            pool.append(Die(sum(faces), "kept", len(faces) > 1))
            return
        if kind == "!p":
            faces[1:] = [face - 1 for face in faces[1:]]
        pool += [Die(face, "kept", True) for face in faces[:-1]]
        pool.append(Die(faces[-1], "kept"))
