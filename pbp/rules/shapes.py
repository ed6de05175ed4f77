"""What a rule system is given, and what it answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pbp import dice

Sheet = dict[str, Any]
Options = dict[str, Any]
Tone = Literal["bad", "mixed", "good", "great"]


@dataclass(frozen=True)
class Actor:
    id: str | None
    name: str
    sheet: Sheet
    npc: bool = False


@dataclass(frozen=True)
class Context:
    actor: Actor
    options: Options
    # The characters that the person typing knows of. It costs a query.
    others: Callable[[], Sequence[Actor]] = tuple


@dataclass(frozen=True)
class Part:
    name: str
    value: str
    source: Literal["sheet", "typed", "rules"]
    reason: str = ""


@dataclass(frozen=True)
class Band:
    low: int | None
    high: int | None
    name: str
    short: str
    tone: Tone
    note: str = ""
    prompts: tuple[str, ...] = field(default=(), repr=False)
    # Rare enough that its prompt goes on the GMs' desk.
    notable: bool = False

    def holds(self, total: int) -> bool:
        return (self.low is None or total >= self.low) and (self.high is None or total <= self.high)


@dataclass(frozen=True)
class Toggle:
    """`token` is the whole token with this one thing switched."""

    label: str
    on: bool
    token: str
    group: str = ""


@dataclass(frozen=True)
class Button:
    label: str
    token: str
    group: str
    favourite: bool = False


@dataclass(frozen=True)
class Counter:
    name: str
    current: int
    maximum: int

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


@dataclass(frozen=True)
class Contest:
    hit: bool
    text: str
    damage: int = 0
    counter: str | None = None


@dataclass(frozen=True)
class Attempt:
    """One thing that a token tries. Without a roll it is a sure thing."""

    roll: dice.Roll | None
    label: str | None
    summary: str
    parts: tuple[Part, ...] = ()
    bands: tuple[Band, ...] = ()
    shows_margin: bool = False
    spends: Mapping[str, int] = field(default_factory=dict)
    actions: int = 0
    helpers: tuple[Actor, ...] = ()
    opposes: Actor | None = None
    warnings: tuple[str, ...] = ()
    switches: Callable[[], Iterable[Toggle]] = field(default=tuple, repr=False, compare=False)
    # What is left of the token once everything that a toggle can change is taken out.
    essence: Callable[[], object] = field(default=tuple, repr=False, compare=False)

    @cached_property
    def toggles(self) -> tuple[Toggle, ...]:
        return tuple(self.switches())

    def outcome(self, total: int) -> Band | None:
        return next((band for band in self.bands if band.holds(total)), None)

    def prompts(self, total: int) -> tuple[str, ...]:
        """Ideas for the GM who narrates this total."""
        band = self.outcome(total)
        return band.prompts if band else ()
