"""A JSON file, pulled one value at a time, and the loose reading of values that may be missing or null."""

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from io import TextIOWrapper
from typing import IO, Any

import ijson

from pbp import text
from pbp.errors import Refusal
from pbp.models.base import Json

DEEPEST = 50
LARGEST_VALUE = 2_000_000


class Stream:
    """`event` is the start of the next value. Take it whole with `value`, or go inside with `keys` or `items`."""

    def __init__(self, file: IO[bytes], on_read: Callable[[], None]) -> None:
        self.on_read, self.held, self.ran_out = on_read, 0, False
        file.seek(0)
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self.text = TextIOWrapper(file, encoding, newline="")
        self.events = ijson.basic_parse(self)
        self.event = ""
        self.token: Any = None

    def read(self, size: int) -> bytes:
        self.held += size
        if self.held > LARGEST_VALUE:
            raise Refusal(f"it has a message or a field of more than {LARGEST_VALUE / 1e6:g} MB")
        self.on_read()
        piece = self.text.read(size)
        self.ran_out = size > 0 and not piece
        return piece.encode()

    def start(self) -> None:
        self.event, self.token = next(self.events)

    def finish(self) -> None:
        """The parser objects to anything after the first value."""
        next(self.events, None)

    def keys(self) -> Iterator[str]:
        for event, key in self.events:
            if event == "end_map":
                return
            self.start()
            yield key

    def items(self) -> Iterator[None]:
        for event, token in self.events:
            if event == "end_array":
                return
            self.event, self.token = event, token
            yield

    def value(self) -> Any:
        self.held = 0
        return self._whole(self.event, self.token, 0)

    def _whole(self, event: str, token: Any, depth: int) -> Any:
        if event not in ("start_map", "start_array"):
            return token
        if depth > DEEPEST:
            raise Refusal(f"it is nested more than {DEEPEST} deep")
        events, made = self.events, []
        for inner, token in events:
            if inner in ("end_map", "end_array"):
                break
            made.append(self._whole(inner, token, depth + 1) if token is None else token)
        return dict(zip(made[::2], made[1::2], strict=True)) if event == "start_map" else made


def record(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def several(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def words(value: object) -> str:
    if not isinstance(value, str):
        # Some programs save the id 12 as 12.0.
        return str(value).removesuffix(".0") if type(value) in (int, Decimal) else ""
    return value if value.isprintable() else text.unix(text.UNSTORABLE.sub("\ufffd", value), "text")


@lru_cache(maxsize=1024)
def _line(given: str, limit: int) -> str:
    return text.line(given, "name", 4 * limit)[:limit]


def label(value: object, limit: int = 60) -> str:
    """A name, whether it is given as text or as an object that has one."""
    given = value.get("name") if isinstance(value, dict) else value
    return _line(words(given)[:limit], limit) if given else ""


def moment(value: object) -> datetime | None:
    """ISO 8601, in UTC unless it says otherwise."""
    if value is None or value == "":
        return None
    try:
        found = datetime.fromisoformat(words(value).strip())
        if 1900 < found.year < 9000:
            return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except ValueError:
        pass
    raise Refusal(f"the time “{words(value)[:40]}” is not written like 2024-03-09T18:30:00Z")


def imported_roll(markdown: str) -> str:
    return f"[imported]{markdown}[/imported]"
