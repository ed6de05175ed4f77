"""Appending to a campaign's ledger. The caller holds the campaign's lock."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from typing import Any

from sqlalchemy import insert

from pbp import dice, proof
from pbp.database import add
from pbp.models import Entry, Key, db, now
from pbp.models.base import Json
from pbp.reading import ledger
from pbp.rules import Attempt

_APPEND = insert(Entry)


class Ledger:
    def __init__(self, campaign_id: str) -> None:
        self.campaign_id = campaign_id
        self.size, self.head = ledger.tip(campaign_id)

    @cached_property
    def signer(self) -> proof.Signer:
        return ledger.signer(self.campaign_id)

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

    def throw(
        self, kind: str, attempt: Attempt, signature: bytes, faces: Callable[[int], int], /, **fields: Any
    ) -> tuple[int, Json]:
        """Enters a roll or an amendment, and returns its number and all that a page shows of it."""
        roll = attempt.roll
        assert roll
        result = dice.evaluate(roll, faces)
        band = attempt.outcome(result.total)
        signed = {
            "expression": roll.expression,
            "draws": [list(draw) for draw in result.draws],
            "total": result.total,
            "outcome": band.name if band else result.outcome,
        }
        shown: Json = {
            "reading": roll.reading,
            "counts": roll.counts,
            "target": roll.target._asdict() if roll.target else None,
            "success": result.success,
            "tone": band.tone if band else {True: "good", False: "bad", None: None}[result.success],
            "natural": result.natural,
            "working": result.working,
            "notes": [*roll.notes, *result.notes, *([band.note] if band and band.note else [])],
            "terms": [
                {"text": term.text, "label": term.label, "value": term.value, "fate": term.fate, "dice": term.dice}
                for term in result.terms
            ],
        }
        # What the rules said is kept with the roll, whatever becomes of the sheet or the campaign's options.
        ruled = {
            "summary": attempt.summary if attempt.summary != shown["reading"] else None,
            "parts": [asdict(part) for part in attempt.parts],
            "bands": [[each.low, each.high, each.name, each.short, each.tone, each.note] for each in attempt.bands],
            "helpers": [helper.name for helper in attempt.helpers],
            "margin": attempt.shows_margin,
            "spends": dict(attempt.spends),
        }
        shown |= {name: value for name, value in ruled.items() if value}
        return self.append(kind, **fields, signature=signature, **signed), signed | shown
