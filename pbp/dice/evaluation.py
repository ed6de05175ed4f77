"""Throws a roll. Ledgers are replayed through this, so the draws it asks for and its totals may never change."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from pbp.dice.limits import MAX_EXTRA_DRAWS
from pbp.dice.result import Chain, Result, Term, pool_values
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

Draw: TypeAlias = Callable[[int], int]

STOPPED = f"A die stopped after {MAX_EXTRA_DRAWS} extra draws."


def evaluate(roll: Roll, draw: Draw, draw_fate: Draw | None = None) -> Result:
    """`draw(sides)` gives the next face, from 1 to `sides`. A caller that must tell dF from d3 adds `draw_fate`."""
    throw = Evaluation(draw, draw_fate or draw)
    total = int(throw.value(roll.tree, None))
    return Result(roll, total, tuple(throw.draws), tuple(throw.terms), (STOPPED,) if throw.stopped else ())


def leaving(values: Sequence[Exact], selects: tuple[Select, ...]) -> list[int]:
    """The places of the values that are dropped. Of two equal values, the later goes first."""
    lowest, highest = dropped(selects, len(values))
    rising = sorted(range(len(values) - 1, -1, -1), key=values.__getitem__)
    falling = sorted(rising[lowest:], key=values.__getitem__, reverse=True) if highest else []
    return rising[:lowest] + falling[:highest]


class Evaluation:
    def __init__(self, draw: Draw, draw_fate: Draw) -> None:
        self.draw = draw
        self.draw_fate = draw_fate
        self.draws: list[tuple[int, int]] = []
        self.terms: list[Term] = []
        self.stopped = False

    def value(self, node: Node, label: str | None) -> Exact:
        match node:
            case Dice():
                return self.term(node, label)
            case Number():
                return node.value
            case Sum():
                return sum([self.value(part, label) for part in node.parts])
            case Labelled():
                return self.value(node.part, node.label)
            case Negative():
                return -self.value(node.part, label)
            case Product():
                return math.prod([self.value(part, label) for part in node.parts])
            case Reciprocal():
                return Fraction(1, self.value(node.part, label))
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
                self.terms[index] = self.terms[index]._replace(discarded=True)
        return sum(values)

    def term(self, dice: Dice, label: str | None) -> int:
        sides, shift = dice.sides, 2 if dice.fate else 0
        face = self.fate_face if dice.fate else partial(self.draw, sides)
        if dice.rerolls or dice.explode:
            throw_one = self.rerolling if dice.rerolls else self.exploding
            chains = [throw_one(dice, face) for _ in range(dice.number)]
        else:
            chains = [[face()] for _ in range(dice.number)]
        self.draws += [(sides, shown + shift) for chain in chains for shown in chain]

        values = pool_values(dice, chains)
        left = leaving(values, dice.selects) if dice.selects else []
        if dice.count:
            values = list(map(dice.count.score, values))
        for place in left:
            values[place] = 0
        value = sum(values)
        self.terms.append(Term(dice, label, value, chains, left))
        return value

    def fate_face(self) -> int:
        return self.draw_fate(3) - 2

    def rerolling(self, dice: Dice, face: Callable[[], int]) -> Chain:
        always, once, once_is_spent = dice.rerolled_always, dice.rerolled_once, False
        chain = []
        for _ in range(1 + MAX_EXTRA_DRAWS):
            chain.append(shown := face())
            if shown not in always:
                if once_is_spent or shown not in once:
                    return chain
                once_is_spent = True
        self.stopped = True
        return chain

    def exploding(self, dice: Dice, face: Callable[[], int]) -> Chain:
        exploding = dice.exploding
        chain = [face()]
        if chain[0] not in exploding:
            return chain
        if dice.explosion == "xo":
            return [*chain, face()]
        for _ in range(MAX_EXTRA_DRAWS):
            chain.append(shown := face())
            if shown not in exploding:
                return chain
        self.stopped = True
        return chain
