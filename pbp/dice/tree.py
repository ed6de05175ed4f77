"""The nodes of a roll's expression tree, and the modifiers that dice can have."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from pbp.dice.limits import MAX_EXTRA_DRAWS

Exact: TypeAlias = int | Fraction

FUNCTIONS: dict[str, Callable[[Exact], Exact]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value: math.floor(value + Fraction(1, 2)),
    "abs": lambda value: max(value, -value),
}


class Condition(NamedTuple):
    """A test of a face or a total, such as `>=8`."""

    comparison: str
    number: int

    def __str__(self) -> str:
        return f"{self.comparison}{self.number}"

    def holds(self, value: Exact | float) -> bool:
        """Whether the value passes the test."""
        if self.comparison == ">=":
            return value >= self.number
        if self.comparison == "<=":
            return value <= self.number
        return value == self.number


class Faces:
    """The set of a die's faces that pass any of some conditions.

    A face is looked up in one step, however many the conditions are.
    """

    def __init__(self, conditions: Iterable[Condition], faces: range) -> None:
        conditions = list(conditions)
        # The set is every face up to `up_to`, every face from `down_to` on, and single faces between the two.
        at_most = [number for comparison, number in conditions if comparison == "<="]
        at_least = [number for comparison, number in conditions if comparison == ">="]
        exactly = [number for comparison, number in conditions if comparison == "="]
        self.up_to = max(at_most, default=faces[0] - 1)
        self.down_to = min(at_least, default=faces[-1] + 1)
        self.between = {number for number in exactly if self.up_to < number < self.down_to}
        others = max(0, self.down_to - self.up_to - 1) - len(self.between)
        # The chance that a face is in the set.
        self.share = 1 - others / len(faces)

    def __contains__(self, face: int) -> bool:
        return face <= self.up_to or face >= self.down_to or face in self.between


class Reroll(NamedTuple):
    """A modifier that replaces a face which meets a condition."""

    kind: str  # ro (once) or rr (until it no longer applies)
    condition: Condition


class Explode(NamedTuple):
    """A modifier that draws again after a face which meets a condition, and keeps both."""

    kind: str  # ! (explode), !! (compound), !p (penetrate) or xo (explode once)
    condition: Condition


class Clamp(NamedTuple):
    """A modifier that raises low faces, or lowers high ones, to a number."""

    kind: str  # min or max
    number: int

    def apply(self, face: int) -> int:
        """The value that this face counts as."""
        return max(face, self.number) if self.kind == "min" else min(face, self.number)


class Selection(NamedTuple):
    """A modifier that keeps or drops some of the dice of a term, or of the members of a group."""

    kind: str  # kh, kl, dh or dl: keep or drop, the highest or the lowest
    number: int


class Count(NamedTuple):
    """A modifier that counts successes instead of adding faces up."""

    success: Condition
    failure: Condition | None = None

    def score(self, value: Exact | float) -> int:
        """1 for a success, -1 for a failure, and 0 for any other value."""
        if self.success.holds(value):
            return 1
        return -1 if self.failure and self.failure.holds(value) else 0


def drop_counts(selections: tuple[Selection, ...], size: int) -> tuple[int, int]:
    """How many of the lowest and how many of the highest leave a pool of this size."""
    lowest = highest = 0
    for kind, number in selections:
        leaving = size - number if kind in ("kh", "kl") else number
        if kind in ("kh", "dl"):
            lowest = leaving
        else:
            highest = leaving
    return lowest, highest


@dataclass(frozen=True)
class Dice:
    """A dice term: some dice of one size with their modifiers, such as `4d6kh3`."""

    number: int
    sides: int
    fate: bool = False
    rerolls: tuple[Reroll, ...] = ()
    explode: Explode | None = None
    clamp: Clamp | None = None
    selections: tuple[Selection, ...] = ()
    count: Count | None = None
    sort: str | None = None  # sa (ascending) or sd (descending)

    @property
    def faces(self) -> range:
        """The faces of one die. A Fate die has -1, 0 and 1."""
        return range(-1, 2) if self.fate else range(1, self.sides + 1)

    @property
    def explosion(self) -> str | None:
        """The kind of explosion, if the dice explode."""
        return self.explode.kind if self.explode else None

    @property
    def plain(self) -> bool:
        """Whether the value is just the sum of the faces, with no modifier that could change it."""
        return not (self.rerolls or self.explode or self.clamp or self.selections or self.count)

    @property
    def likely_draws(self) -> float:
        """How many faces the term draws on average, with its rerolls and explosions.

        The parser refuses dice on which every face is drawn again, so this never divides by zero.
        """
        again = self.rerolled_always.share
        if self.explosion != "xo":
            again = max(again, self.exploding.share)
        return self.number * min(1 / (1 - again), MAX_EXTRA_DRAWS + 1)

    @cached_property
    def rerolled_always(self) -> Faces:
        """The faces that are rerolled however often they come up."""
        return Faces((condition for kind, condition in self.rerolls if kind == "rr"), self.faces)

    @cached_property
    def rerolled_once(self) -> Faces:
        """The faces that are rerolled once for each die."""
        return Faces((condition for kind, condition in self.rerolls if kind == "ro"), self.faces)

    @cached_property
    def exploding(self) -> Faces:
        """The faces that explode."""
        return Faces([self.explode.condition] if self.explode else [], self.faces)


@dataclass(frozen=True, slots=True)
class Constant:
    """A number, typed or taken from the sheet."""

    value: Exact


@dataclass(frozen=True, slots=True)
class Negative:
    """A part with a minus before it."""

    part: "Node"


@dataclass(frozen=True, slots=True)
class Reciprocal:
    """A divisor. It stands only in a Product, and never first."""

    part: "Node"


@dataclass(frozen=True, slots=True)
class Labelled:
    """A part with a label, such as `2d6[fire]`. The label does not change its value."""

    part: "Node"
    label: str


@dataclass(frozen=True, slots=True)
class FunctionCall:
    """One of FUNCTIONS applied to a part."""

    part: "Node"
    function: str


@dataclass(frozen=True, slots=True)
class Sum:
    """Parts that are added up. One that is subtracted is a Negative."""

    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Product:
    """Parts that are multiplied. One that divides is a Reciprocal."""

    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Members of which some are kept and added up, as in `{1d6,1d8}kh1`. `min` and `max` are groups that keep one."""

    parts: tuple["Node", ...]
    selections: tuple[Selection, ...]
    function: str | None = None


Node: TypeAlias = Constant | Dice | Negative | Reciprocal | Labelled | FunctionCall | Sum | Product | Group


def negate(node: Node) -> Node:
    """The node with its sign reversed, inside any label."""
    if isinstance(node, Labelled):
        return Labelled(negate(node.part), node.label)
    return node.part if isinstance(node, Negative) else Negative(node)


def unlabelled(node: Node) -> Node:
    """The node without the labels around it."""
    return unlabelled(node.part) if isinstance(node, Labelled) else node


def dice_in(node: Node) -> list[Dice]:
    """The dice terms, in the order in which they are drawn."""
    if isinstance(node, Constant):
        return []
    if isinstance(node, Dice):
        return [node]
    if isinstance(node, Sum | Product | Group):
        return [dice for part in node.parts for dice in dice_in(part)]
    return dice_in(node.part)


def is_whole(node: Node) -> bool:
    """Whether the value is a whole number by its form alone."""
    if isinstance(node, Constant):
        return isinstance(node.value, int)
    if isinstance(node, Dice) or (isinstance(node, FunctionCall) and node.function != "abs"):
        return True
    if isinstance(node, Sum | Product | Group):
        return all(map(is_whole, node.parts))
    return not isinstance(node, Reciprocal) and is_whole(node.part)


def with_advantage(tree: Node, keep: str) -> Node | None:
    """The tree with its one plain 1d20 rolled twice, or None unless it has exactly one."""

    def is_plain_d20(node: Node) -> bool:
        return isinstance(node, Dice) and node.plain and (node.number, node.sides) == (1, 20)

    def doubled(node: Node) -> Node:
        if isinstance(node, Constant | Dice):
            return Dice(2, 20, selections=(Selection(keep, 1),)) if is_plain_d20(node) else node
        if isinstance(node, Sum | Product | Group):
            return replace(node, parts=tuple(map(doubled, node.parts)))
        return replace(node, part=doubled(node.part))

    plain_d20s = [dice for dice in dice_in(tree) if is_plain_d20(dice)]
    return doubled(tree) if len(plain_d20s) == 1 else None
