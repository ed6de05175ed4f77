"""Reading a ledger file a line at a time, in bounded memory."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from pbp.proof.errors import Unreadable
from pbp.proof.schema import Fields, parse

# The most dice that a roll can draw and the longest post come to under half of this.
MAX_LINE_BYTES = 8 * 2**20


def read_lines(file: IO[bytes]) -> Iterator[bytes]:
    """The file's lines. Unlike iterating over the file, this never holds all of an endless line."""
    return iter(partial(file.readline, MAX_LINE_BYTES + 1), b"")


def json_objects(lines: Iterable[bytes]) -> Iterator[Fields]:
    """Each line's JSON object. A byte order mark, CRLF and blank lines are how editors save, and change nothing."""
    first = True
    for number, line in enumerate(lines, 1):
        if first and line.startswith(b"PK\3\4"):
            raise Unreadable("it is a ZIP file. If it is a campaign's archive, unpack it and check its ledger.jsonl")
        if len(line) > MAX_LINE_BYTES:
            raise Unreadable(f"line {number} is over {MAX_LINE_BYTES // 2**20} MiB long, and no ledger's line is")
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Unreadable(f"line {number} is not UTF-8 text. Use the file just as it was downloaded") from None
        if not text.strip():
            continue
        fields = parse(text)
        if fields is None:
            cause = "this is not a ledger, or it was reformatted" if first else "the file is damaged or cut short"
            raise Unreadable(f"line {number} is not one JSON object, so {cause}. Download the ledger again")
        first = False
        yield fields
