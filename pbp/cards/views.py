"""A card that asks for rolls, as one reader sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pbp.models import Character, Roll
from pbp.rules import Button, Contest


@dataclass
class CallLine:
    """One character who is asked for a roll, and what became of that."""

    character: Character
    name: str
    roll: Roll | None
    done: bool
    # Against a hidden target, for GMs alone.
    passed: bool | None = None
    # What the reader may roll for this character.
    buttons: Sequence[Button] = ()


@dataclass
class CallCard:
    """A call, a clue or an opposed roll."""

    id: str
    post_id: str
    kind: str
    token: str
    # None if it has no target, or one that is hidden from the reader.
    target: str | None
    hidden: bool
    secrecy: str | None
    closed: bool
    struck: bool
    # Whether the reader can close it.
    manages: bool
    lines: list[CallLine] = field(default_factory=list)
    # For an opposed roll that has been answered. The result is told from the attacker's side.
    attacker: str = ""
    contest: Contest | None = None
    applied: bool = False
