"""What the server signs for a roll, and how a signature becomes dice."""

import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count

NONCE = re.compile(r"[0-9a-f]{32}")


def new_salt() -> str:
    """128 random bits in hex, for a salt or a nonce."""
    return secrets.token_hex(16)


@dataclass(frozen=True, slots=True)
class Statement:
    """The facts that are signed for one roll.

    The player knows all of this before the server sees the nonce, which leaves the server nothing to choose.
    """

    campaign: str
    member: str
    nonce: str
    index: int
    expression: str

    @classmethod
    def from_message(cls, message: bytes) -> "Statement":
        """The statement whose `message()` this is."""
        _, campaign, member, nonce, index, expression = message.decode("ascii").splitlines()
        return cls(campaign, member, nonce, int(index), expression)

    def message(self) -> bytes:
        """The bytes that are signed for this roll."""
        return f"pbp-roll-v1\n{self._lines()}".encode("ascii")

    def amendment(self, number: int) -> bytes:
        """What is signed for this roll's amendment `number`, counted from 1."""
        return f"pbp-amend-v1\n{self._lines()}{number}\n".encode("ascii")

    def _lines(self) -> str:
        return f"{self.campaign}\n{self.member}\n{self.nonce}\n{self.index}\n{self.expression}\n"


def faces(signature: bytes) -> Callable[[int], int]:
    """A source of dice: each call takes a number of sides and gives the next face."""
    numbers = count()

    def draw(sides: int) -> int:
        hashed = sha256(signature + next(numbers).to_bytes(4)).digest()
        return 1 + int.from_bytes(hashed) % sides

    return draw


class DrawnDice:
    """Every die ever drawn for one roll, in order, by number of sides.

    An amendment uses these again before it draws new ones, so that amending a roll is no way to roll it again.
    """

    def __init__(self, history: Iterable[Sequence[Sequence[int]]] = ()) -> None:
        self._faces: defaultdict[int, list[int]] = defaultdict(list)
        for draws in history:
            self.add(draws)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return ((sides, face) for sides, drawn in self._faces.items() for face in drawn)

    def add(self, draws: Sequence[Sequence[int]]) -> None:
        """Adds the draws of the roll or of its next amendment, which begin by repeating the dice already here."""
        seen: defaultdict[int, int] = defaultdict(int)
        for sides, face in draws:
            if seen[sides] == len(self._faces[sides]):
                self._faces[sides].append(face)
            seen[sides] += 1

    def faces(self, signature: bytes) -> Callable[[int], int]:
        """A source of dice that gives the old ones first, then new ones from `signature`."""
        fresh = faces(signature)
        old: dict[int, Iterator[int]] = {}

        def draw(sides: int) -> int:
            if sides not in old:
                old[sides] = iter(self._faces.get(sides, ()))
            face = next(old[sides], None)
            return fresh(sides) if face is None else face

        return draw


def amended_faces(history: Sequence[Sequence[Sequence[int]]], signature: bytes) -> Callable[[int], int]:
    """The dice of an amendment. `history` is the draws of the roll and then of each earlier amendment."""
    return DrawnDice(history).faces(signature)


def with_lf(text: str) -> str:
    """The text with every line ending as LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def words(salt: str, text: str) -> str:
    """A commitment to a post's text that says nothing about it without the salt."""
    return commitment(salt, with_lf(text))


def commitment(salt: str, text: str) -> str:
    """The salted hash of exactly this text, in hex."""
    return sha256(f"{salt}\n{text}".encode()).hexdigest()
