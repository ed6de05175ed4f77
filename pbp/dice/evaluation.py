"""Rolling a parsed roll, with faces that the caller supplies.

Ledgers are replayed through this, so the draws that it asks for and its totals may never change.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from pbp.dice.limits import MAX_EXTRA_DRAWS
from pbp.dice.result import Chain, Result, Term, pool_values
from pbp.dice.roll import ParsedRoll
from pbp.dice.tree import (
    FUNCTIONS,
    Constant,
    Dice,
    Exact,
    FunctionCall,
    Group,
    Labelled,
    Negative,
    Node,
    Product,
    Reciprocal,
    Selection,
    Sum,
    drop_counts,
)

Draw: TypeAlias = Callable[[int], int]

STOPPED = f"A die stopped after {MAX_EXTRA_DRAWS} extra draws."


def evaluate(roll: ParsedRoll, draw: Draw, draw_fate: Draw | None = None) -> Result:
    """Draws a roll's dice and works out its total.

    `draw(sides)` gives the next face, from 1 to `sides`. A caller that must tell dF from d3 adds `draw_fate`.
    """
    evaluation = Evaluation(draw, draw_fate or draw)
    total = int(evaluation.value(roll.tree, None))
    notes = (STOPPED,) if evaluation.stopped else ()
    return Result(roll, total, tuple(evaluation.draws), tuple(evaluation.terms), notes)


def dropped_indexes(values: Sequence[Exact], selections: tuple[Selection, ...]) -> list[int]:
    """The indexes of the values that are dropped. Of two equal values, the later goes first."""
    lowest, highest = drop_counts(selections, len(values))
    rising = sorted(range(len(values) - 1, -1, -1), key=values.__getitem__)
    if not highest:
        return rising[:lowest]
    falling = sorted(rising[lowest:], key=values.__getitem__, reverse=True)
    return rising[:lowest] + falling[:highest]


class Evaluation:
    """One walk over a tree, from left to right, which records every draw and term."""

    def __init__(self, draw: Draw, draw_fate: Draw) -> None:
        self.draw = draw
        self.draw_fate = draw_fate
        self.draws: list[tuple[int, int]] = []
        self.terms: list[Term] = []
        self.stopped = False

    def value(self, node: Node, label: str | None) -> Exact:
        """The node's value. `label` is the nearest label around it, which its terms are given."""
        match node:
            case Dice():
                return self.term(node, label)
            case Constant():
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
            case FunctionCall():
                return FUNCTIONS[node.function](self.value(node.part, label))
            case Group():
                return self.group(node, label)

    def group(self, group: Group, label: str | None) -> Exact:
        """The sum of the members that a group keeps. The terms of the others are marked as discarded."""
        values = []
        # Where each member's terms start in `self.terms`.
        starts = [len(self.terms)]
        for member in group.parts:
            values.append(self.value(member, label))
            starts.append(len(self.terms))
        for member_index in dropped_indexes(values, group.selections):
            values[member_index] = 0
            for index in range(starts[member_index], starts[member_index + 1]):
                self.terms[index] = self.terms[index]._replace(discarded=True)
        return sum(values)

    def term(self, dice: Dice, label: str | None) -> int:
        """Draws and records the dice of one term, and returns its value."""
        sides = dice.sides
        # A Fate die shows -1 to 1, and is recorded as 1 to 3.
        shift = 2 if dice.fate else 0
        face = self.fate_face if dice.fate else partial(self.draw, sides)
        if dice.rerolls or dice.explode:
            throw_one = self.rerolling if dice.rerolls else self.exploding
            chains = [throw_one(dice, face) for _ in range(dice.number)]
        else:
            chains = [[face()] for _ in range(dice.number)]
        self.draws += [(sides, shown + shift) for chain in chains for shown in chain]

        values = pool_values(dice, chains)
        dropped = dropped_indexes(values, dice.selections) if dice.selections else []
        if dice.count:
            values = list(map(dice.count.score, values))
        for index in dropped:
            values[index] = 0
        value = sum(values)
        self.terms.append(Term(dice, label, value, chains, dropped))
        return value

    def fate_face(self) -> int:
        """Draws a Fate die: -1, 0 or 1."""
        return self.draw_fate(3) - 2

    def rerolling(self, dice: Dice, face: Callable[[], int]) -> Chain:
        """Draws one die and its rerolls."""
        always = dice.rerolled_always
        once = dice.rerolled_once
        once_is_spent = False
        chain = []
        for _ in range(1 + MAX_EXTRA_DRAWS):
            shown = face()
            chain.append(shown)
            if shown not in always:
                if once_is_spent or shown not in once:
                    return chain
                once_is_spent = True
        self.stopped = True
        return chain

    def exploding(self, dice: Dice, face: Callable[[], int]) -> Chain:
        """Draws one die and its explosions."""
        exploding = dice.exploding
        chain = [face()]
        if chain[0] not in exploding:
            return chain
        if dice.explosion == "xo":
            return [*chain, face()]
        for _ in range(MAX_EXTRA_DRAWS):
            shown = face()
            chain.append(shown)
            if shown not in exploding:
                return chain
        self.stopped = True
        return chain
