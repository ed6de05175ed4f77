"""The values that a rule system is given, and those that it answers with."""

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
    """A character as the rules see them. `id` is None for somebody who posts as no character."""

    id: str | None
    name: str
    sheet: Sheet
    npc: bool = False


@dataclass(frozen=True)
class Context:
    """What a token is read against: who rolls, the campaign's options, and the other characters."""

    actor: Actor
    options: Options
    # The characters that the person typing knows of. It costs a query.
    others: Callable[[], Sequence[Actor]] = tuple


@dataclass(frozen=True)
class Part:
    """One line of a roll's breakdown, such as Trained +1, and where it comes from."""

    name: str
    value: str
    source: Literal["sheet", "typed", "rules"]
    reason: str = ""


@dataclass(frozen=True)
class Band:
    """A named range of totals, such as Partial Success. None leaves that end open."""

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
        """Whether a total falls in this band."""
        return (self.low is None or total >= self.low) and (self.high is None or total <= self.high)


@dataclass(frozen=True)
class Toggle:
    """A one-tap change to a roll in the preview. `token` is the whole token with this one thing switched."""

    label: str
    on: bool
    token: str
    group: str = ""


@dataclass(frozen=True)
class Button:
    """A token that is offered with one tap, under the heading `group`."""

    label: str
    token: str
    group: str
    favourite: bool = False


@dataclass(frozen=True)
class Counter:
    """A number on a sheet that goes down and up in play, such as health."""

    name: str
    current: int
    maximum: int

    @property
    def title(self) -> str:
        """The name with a capital first letter."""
        return self.name[0].upper() + self.name[1:]


@dataclass(frozen=True)
class Contest:
    """The result of an opposed roll, with any damage that it does to one of the defender's counters."""

    hit: bool
    text: str
    damage: int = 0
    counter: str | None = None


@dataclass(frozen=True)
class Attempt:
    """What the rules make of a token: the dice, their breakdown and their cost.

    `roll` is None for an action that needs no dice.
    """

    roll: dice.ParsedRoll | None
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
    make_toggles: Callable[[], Iterable[Toggle]] = field(default=tuple, repr=False, compare=False)
    # Gives what no toggle can change. A token answers a call when its identity equals the called token's.
    identity: Callable[[], object] = field(default=tuple, repr=False, compare=False)

    @cached_property
    def toggles(self) -> tuple[Toggle, ...]:
        """The changes that the preview offers for this roll. They are worked out on first use."""
        return tuple(self.make_toggles())

    def outcome(self, total: int) -> Band | None:
        """The band in which a total falls, if any."""
        return next((band for band in self.bands if band.holds(total)), None)

    def prompts(self, total: int) -> tuple[str, ...]:
        """Ideas for the GM who narrates this total."""
        band = self.outcome(total)
        return band.prompts if band else ()
