"""What a preview promises about the dice, in a form that a post can be held to.

A roll from a sheet that the writer may not see is promised as a salted hash. Its ledger entry gives the salt.
"""

import hashlib
import hmac
from collections.abc import Sequence
from secrets import token_hex

from flask import current_app

from pbp.access import Reader
from pbp.ledger.queries import ledger_signer
from pbp.posts.writing.planning import PlannedRoll

# A seal has 64 hex digits. If it covers a concealed roll, the first half is random, so that no two can be compared.
HALF = 32


def make_seal(reader: Reader, throws: Sequence[PlannedRoll]) -> str:
    """The seal of a preview: it stands for the key, and each roll's index and expression."""
    return _seal(reader, throws, token_hex(HALF // 2))


def seal_holds(reader: Reader, throws: Sequence[PlannedRoll], seal: str) -> bool:
    """Whether these are the rolls that a preview with that seal promised."""
    return seal.isascii() and hmac.compare_digest(seal, _seal(reader, throws, seal[:HALF]))


def salts(reader: Reader, throws: Sequence[PlannedRoll], seal: str | None) -> list[str | None]:
    """For each roll that is promised as a hash, its salt.

    Those are the first concealed roll and all that follow it, since their indexes count the rolls before them.
    """
    first = next((place for place, throw in enumerate(throws) if throw.concealed), len(throws))
    return [
        _signed(reader, f"salt {seal} {place}") if seal and place >= first else None for place in range(len(throws))
    ]


def commitment(salt: str, throw: PlannedRoll) -> str:
    """The hash that promises a roll's index and expression."""
    return hashlib.sha256(f"{salt}\n{throw.index}\n{throw.roll.expression}".encode()).hexdigest()


def _seal(reader: Reader, throws: Sequence[PlannedRoll], random_half: str) -> str:
    lines = [ledger_signer(reader.campaign.id).public_key] if throws else []
    lines += [f"{throw.index} {throw.roll.expression}" for throw in throws]
    promised = "\n".join(lines)
    if any(throw.concealed for throw in throws):
        return random_half + _signed(reader, f"seal {random_half}\n{promised}")
    return hashlib.sha256(promised.encode()).hexdigest()


def _signed(reader: Reader, message: str) -> str:
    """32 hex digits that only this server can work out."""
    secret = current_app.config["SECRET_KEY"].encode()
    return hmac.new(secret, f"preview {reader.member.id} {message}".encode(), "sha256").hexdigest()[:HALF]
