"""Reads a JSON file one value at a time, so that a large export takes little memory."""

import json
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from typing import IO, Any

import ijson

from pbp.errors import Refusal

MAX_DEPTH = 50
MAX_VALUE_BYTES = 2_000_000


class JsonStream:
    """A cursor in a JSON file. `on_read` is told how many bytes have been read.

    `event` is the start of the next value. Take it whole with `value`, or go inside with `keys` or `items`.
    """

    def __init__(self, file: IO[bytes], on_read: Callable[[int], None]) -> None:
        self.file = file
        self.on_read = on_read
        # How much has been read since the start of the last value that was taken whole.
        self.value_bytes = 0
        self.ran_out = False
        file.seek(0)
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self.text = TextIOWrapper(file, encoding, newline="")
        self.events = ijson.basic_parse(self)
        self.event = ""
        self.token: Any = None

    def read(self, size: int) -> bytes:
        """Gives the parser more of the file, as UTF-8."""
        self.value_bytes += size
        if self.value_bytes > MAX_VALUE_BYTES:
            raise Refusal(f"it has a message or a field of more than {MAX_VALUE_BYTES / 1e6:g} MB")
        self.on_read(self.file.tell())
        piece = self.text.read(size)
        self.ran_out = size > 0 and not piece
        return piece.encode()

    def start(self) -> None:
        """Moves to the start of the next value."""
        self.event, self.token = next(self.events)

    def finish(self) -> None:
        """Reads to the end, so that the parser objects to anything after the first value."""
        next(self.events, None)

    def keys(self) -> Iterator[str]:
        """Yields an object's keys. The caller must take each one's value."""
        for event, key in self.events:
            if event == "end_map":
                return
            self.start()
            yield key

    def items(self) -> Iterator[None]:
        """Stops at each of an array's values, which the caller must take."""
        for event, token in self.events:
            if event == "end_array":
                return
            self.event = event
            self.token = token
            yield

    def value(self) -> Any:
        """Takes the next value whole."""
        self.value_bytes = 0
        return self._whole(self.event, self.token, 0)

    def _whole(self, event: str, token: Any, depth: int) -> Any:
        if event not in ("start_map", "start_array"):
            return token
        if depth > MAX_DEPTH:
            raise Refusal(f"it is nested more than {MAX_DEPTH} deep")
        made = []
        for inner, token in self.events:
            if inner in ("end_map", "end_array"):
                break
            made.append(self._whole(inner, token, depth + 1) if token is None else token)
        if event == "start_array":
            return made
        # An object's keys and values came by turns.
        return dict(zip(made[::2], made[1::2], strict=True))
