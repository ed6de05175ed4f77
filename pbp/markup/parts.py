"""What a post is made of: text, with a slot for each roll and each private passage."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pbp.markup.syntax import SLOT

Audience = frozenset[str]
Secrecy = Literal["secret", "blind"]


@dataclass(frozen=True, slots=True)
class Token:
    """A roll that has not been made yet. `source` is all of it as written, brackets or tags included."""

    text: str
    start: int
    label: str | None
    typed: str
    secrecy: Secrecy | None
    audience: Audience | None
    source: str


@dataclass(frozen=True, slots=True)
class Ref:
    """A roll that is in the ledger."""

    number: int

    @property
    def source(self) -> str:
        return f"[[#{self.number}]]"


@dataclass(frozen=True, slots=True)
class PassedNote:
    """All that is left of a note for someone who may not read it."""

    source = "[a note was passed]"


@dataclass(frozen=True, slots=True)
class Address:
    """Whom a secret is for. `typed` is how the author put it, by which an edit knows it again."""

    typed: str
    names: tuple[str, ...]
    characters: frozenset[str]
    audience: Audience


@dataclass(frozen=True, slots=True)
class Passage:
    kind: Literal["private", "note"]
    opening: str
    body: "Body"
    closing: str
    address: Address
    revealed: bool = False
    index: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return self.address.names

    @property
    def audience(self) -> Audience:
        return self.address.audience

    @property
    def source(self) -> str:
        return self.opening + self.body.source + self.closing


Part = Token | Ref | Passage | PassedNote


@dataclass(frozen=True, slots=True)
class Body:
    """`text` has one SLOT for each of `parts`."""

    text: str
    parts: tuple[Part, ...] = ()

    @property
    def source(self) -> str:
        first, *rest = self.text.split(SLOT)
        return first + "".join(part.source + after for part, after in zip(self.parts, rest, strict=True))

    def walk(self) -> Iterator[Part]:
        """Every part in reading order, those inside passages too."""
        for part in self.parts:
            yield part
            if isinstance(part, Passage):
                yield from part.body.walk()
