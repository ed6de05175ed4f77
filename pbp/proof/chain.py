"""Entries, the hash chain over them, and the lines of a ledger file."""

import json
from base64 import b64encode
from datetime import UTC, datetime
from hashlib import sha256

from pbp.proof.statement import new_salt, with_lf

FORMAT = "pbp-ledger-v1"
EMPTY_HEAD = bytes(32)


def entry_body(seq: int, kind: str, at: datetime, **fields: object) -> str:
    """The exact text to store and hash. A time with no zone is UTC, as a database returns it."""
    utc = at.astimezone(UTC) if at.tzinfo else at
    # The salt stops a reader from guessing a sealed entry by its digest.
    body = {"seq": seq, "kind": kind, "at": f"{utc:%Y-%m-%dT%H:%M:%SZ}", "salt": new_salt(), **fields}
    return json.dumps(body, separators=(",", ":"), allow_nan=False, default=lambda raw: b64encode(raw).decode())


def digest(body: str) -> bytes:
    """The hash of an entry's body."""
    return sha256(body.encode()).digest()


def link(head: bytes, digest: bytes) -> bytes:
    """The head of the chain once the entry with this digest has been added to it."""
    return sha256(head + digest).digest()


def checkpoint_message(campaign: str, size: int, head: bytes) -> bytes:
    """What is signed to state that the ledger had this head at this size."""
    return f"pbp-head-v1\n{campaign}\n{size}\n{head.hex()}\n".encode("ascii")


# The file is pure ASCII, so no editor or mail program can re-encode it into a false accusation.


def header_line(campaign: str) -> str:
    """The first line of a ledger file."""
    return json.dumps({"format": FORMAT, "campaign": campaign}) + "\n"


def entry_line(digest: bytes, body: str | None, text: tuple[str, str] | None = None) -> str:
    """The line of one entry in a ledger file.

    `body` is None for a sealed entry. `text` is the salt and the text that open a roll's `words`.
    """
    line: dict[str, object] = {"digest": digest.hex(), "body": body}
    if text and body is not None:
        salt, words = text
        line["text"] = {"salt": salt, "text": with_lf(words)}
    return json.dumps(line) + "\n"


def footer_line(size: int, head: bytes, signature: str) -> str:
    """The last line of a ledger file, which holds the signed checkpoint."""
    return json.dumps({"size": size, "head": head.hex(), "signature": signature}) + "\n"
