"""Appending to a campaign's ledger. The caller holds the campaign's lock."""

from functools import cached_property
from typing import Any

from sqlalchemy import insert

from pbp import proof
from pbp.db.session import add
from pbp.ledger.queries import ledger_signer, ledger_tip
from pbp.models import Entry, Key, db, now
from pbp.models.base import Json

# The parts of a result that its ledger entry holds.
SIGNED_FIELDS = ("expression", "draws", "total", "outcome")

_APPEND = insert(Entry)


class LedgerWriter:
    def __init__(self, campaign_id: str) -> None:
        self.campaign_id = campaign_id
        self.size, self.head = ledger_tip(campaign_id)

    @cached_property
    def signer(self) -> proof.Signer:
        return ledger_signer(self.campaign_id)

    def begin(self, private_key: bytes) -> None:
        public_key = proof.signer(private_key).public_key
        seq = self.append("key", campaign=self.campaign_id, public_key=public_key, previous=None)
        add(Key(campaign_id=self.campaign_id, seq=seq, private_key=private_key))

    def append(self, kind: str, **fields: Any) -> int:
        self.size += 1
        body = proof.entry_body(self.size, kind, now(), **fields)
        digest = proof.digest(body)
        self.head = proof.link(self.head, digest)
        roll = self.size if kind == "roll" else fields.get("roll")
        place = {"campaign_id": self.campaign_id, "seq": self.size, "kind": kind, "roll": roll}
        db.session.connection().execute(_APPEND, place | {"body": body, "digest": digest, "head": self.head})
        return self.size

    def append_result(self, kind: str, signature: bytes, result: Json, /, **fields: Any) -> int:
        """Appends a roll or an amendment with its result, and returns the entry's number."""
        signed = {name: result[name] for name in SIGNED_FIELDS}
        return self.append(kind, **fields, signature=signature, **signed)
