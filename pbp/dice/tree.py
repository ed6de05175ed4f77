"""What an expression is made of, once it has been read."""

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


class Point(NamedTuple):
    """A test of a face or a total, such as `>=8`."""

    comparison: str
    number: int

    def __str__(self) -> str:
        return f"{self.comparison}{self.number}"

    def holds(self, value: Exact | float) -> bool:
        if self.comparison == ">=":
            return value >= self.number
        return value <= self.number if self.comparison == "<=" else value == self.number


class Faces:
    """The faces that pass any of some points, tested in one step however many the points are."""

    def __init__(self, points: Iterable[Point], faces: range) -> None:
        points = list(points)
        self.up_to = max((n for comparison, n in points if comparison == "<="), default=faces[0] - 1)
        self.down_to = min((n for comparison, n in points if comparison == ">="), default=faces[-1] + 1)
        self.between = {n for comparison, n in points if comparison == "=" and self.up_to < n < self.down_to}
        others = max(0, self.down_to - self.up_to - 1) - len(self.between)
        self.share = 1 - others / len(faces)

    def __contains__(self, face: int) -> bool:
        return face <= self.up_to or face >= self.down_to or face in self.between


class Reroll(NamedTuple):
    kind: str  # ro or rr
    point: Point


class Explode(NamedTuple):
    kind: str  # !, !!, !p or xo
    point: Point


class Clamp(NamedTuple):
    kind: str  # min or max
    number: int

    def apply(self, face: int) -> int:
        return max(face, self.number) if self.kind == "min" else min(face, self.number)


class Select(NamedTuple):
    kind: str  # kh, kl, dl or dh
    number: int


class Count(NamedTuple):
    success: Point
    failure: Point | None = None

    def score(self, value: Exact | float) -> int:
        if self.success.holds(value):
            return 1
        return -1 if self.failure and self.failure.holds(value) else 0


def dropped(selects: tuple[Select, ...], size: int) -> tuple[int, int]:
    """How many of the lowest and how many of the highest leave a pool of this size."""
    lowest = highest = 0
    for kind, number in selects:
        leaving = size - number if kind in ("kh", "kl") else number
        if kind in ("kh", "dl"):
            lowest = leaving
        else:
            highest = leaving
    return lowest, highest


@dataclass(frozen=True)
class Dice:
    number: int
    sides: int
    fate: bool = False
    rerolls: tuple[Reroll, ...] = ()
    explode: Explode | None = None
    clamp: Clamp | None = None
    selects: tuple[Select, ...] = ()
    count: Count | None = None
    sort: str | None = None  # sa or sd

    @property
    def faces(self) -> range:
        return range(-1, 2) if self.fate else range(1, self.sides + 1)

    @property
    def explosion(self) -> str | None:
        return self.explode.kind if self.explode else None

    @property
    def plain(self) -> bool:
        return not (self.rerolls or self.explode or self.clamp or self.selects or self.count)

    @property
    def likely_draws(self) -> float:
        """The dice with their rerolls and explosions, on average. A repeating trigger never takes every face."""
        again = max(self.rerolled_always.share, self.exploding.share if self.explosion != "xo" else 0)
        return self.number * min(1 / (1 - again), MAX_EXTRA_DRAWS + 1)

    @cached_property
    def rerolled_always(self) -> Faces:
        return Faces((point for kind, point in self.rerolls if kind == "rr"), self.faces)

    @cached_property
    def rerolled_once(self) -> Faces:
        return Faces((point for kind, point in self.rerolls if kind == "ro"), self.faces)

    @cached_property
    def exploding(self) -> Faces:
        return Faces([self.explode.point] if self.explode else [], self.faces)


@dataclass(frozen=True, slots=True)
class Number:
    value: Exact


@dataclass(frozen=True, slots=True)
class Negative:
    part: "Node"


@dataclass(frozen=True, slots=True)
class Reciprocal:
    """A divisor. It stands only in a Product, and never first."""

    part: "Node"


@dataclass(frozen=True, slots=True)
class Labelled:
    part: "Node"
    label: str


@dataclass(frozen=True, slots=True)
class Call:
    part: "Node"
    function: str


@dataclass(frozen=True, slots=True)
class Sum:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Product:
    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Members that compete to be kept. `min` and `max` are groups that keep one."""

    parts: tuple["Node", ...]
    selects: tuple[Select, ...]
    function: str | None = None


Node: TypeAlias = Number | Dice | Negative | Reciprocal | Labelled | Call | Sum | Product | Group


def negate(node: Node) -> Node:
    if isinstance(node, Labelled):
        return Labelled(negate(node.part), node.label)
    return node.part if isinstance(node, Negative) else Negative(node)


def unlabelled(node: Node) -> Node:
    return unlabelled(node.part) if isinstance(node, Labelled) else node


def dice_in(node: Node) -> list[Dice]:
    """The dice terms, in the order in which they are drawn."""
    if isinstance(node, Number):
        return []
    if isinstance(node, Dice):
        return [node]
    if isinstance(node, Sum | Product | Group):
        return [dice for part in node.parts for dice in dice_in(part)]
    return dice_in(node.part)


def is_whole(node: Node) -> bool:
    """Whether the value is a whole number by its form alone."""
    if isinstance(node, Number):
        return isinstance(node.value, int)
    if isinstance(node, Dice) or (isinstance(node, Call) and node.function != "abs"):
        return True
    if isinstance(node, Sum | Product | Group):
        return all(map(is_whole, node.parts))
    return not isinstance(node, Reciprocal) and is_whole(node.part)


def with_advantage(tree: Node, keep: str) -> Node | None:
    """The tree with its one plain 1d20 rolled twice, or None unless it has exactly one."""

    def is_plain_d20(node: Node) -> bool:
        return isinstance(node, Dice) and node.plain and (node.number, node.sides) == (1, 20)

    def doubled(node: Node) -> Node:
        if isinstance(node, Number | Dice):
            return Dice(2, 20, selects=(Select(keep, 1),)) if is_plain_d20(node) else node
        if isinstance(node, Sum | Product | Group):
            return replace(node, parts=tuple(map(doubled, node.parts)))
        return replace(node, part=doubled(node.part))

    return doubled(tree) if sum(map(is_plain_d20, dice_in(tree))) == 1 else None
