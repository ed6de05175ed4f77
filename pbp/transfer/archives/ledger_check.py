"""Holds an archive's rolls to its ledger, so that no page shows a die that was not thrown."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from pbp import dice, proof
from pbp.errors import Invalid, require
from pbp.models.base import Json
from pbp.transfer.importing.plan import ImportPlan

SIGNED = ("expression", "draws", "total", "outcome")
_TEXTS = ("tone", "summary", "by", "at")
_PART_TEXTS = ("name", "value", "source", "reason")


class Proven(NamedTuple):
    member: str
    words: bytes
    # A running hash of the rest, so that a long ledger takes little memory.
    story: bytes


def _after(story: bytes, *facts: object) -> bytes:
    return sha256(story + json.dumps(facts).encode()).digest()


def _threw(story: bytes, result: Json) -> bytes:
    return _after(story, *(result[name] for name in SIGNED), result.get("reason"))


class LedgerCheck:
    def __init__(self, plan: ImportPlan, campaign_id: str) -> None:
        self.plan, self.campaign_id = plan, campaign_id
        self.rolls: dict[int, Proven] = {}
        self.head = proof.EMPTY_HEAD

    def read_ledger(self, lines: Iterable[bytes]) -> None:
        report = proof.verify(self._kept(lines))
        require(report.campaign == self.campaign_id, "it is another campaign’s")
        require(not report.sealed, "it has sealed entries, and a complete archive has none")

    def _kept(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Takes each line in only when the verifier, having passed it, asks for the next."""
        for line in lines:
            yield line
            fields = json.loads(line) if line.strip(b"\xef\xbb\xbf \t\r\n") else {}
            if fields.get("body"):
                self._enter(fields["body"])
            elif "head" in fields:
                self.plan.checkpoint = fields["signature"]

    def _enter(self, text: str) -> None:
        body, digest = json.loads(text), proof.digest(text)
        seq, kind = body["seq"], body["kind"]
        roll = {"key": None, "roll": seq}.get(kind, body.get("roll"))
        self.head = proof.link(self.head, digest)
        entry = {"seq": seq, "kind": kind, "roll": roll, "body": text, "digest": digest, "head": self.head}
        self.plan.add("entries", entry | {"campaign_id": self.campaign_id})
        if kind == "roll":
            story = _threw(_after(b"", body["post"], body["speaker"]), body)
            self.rolls[seq] = Proven(body["member"], bytes.fromhex(body["words"]), story)
        elif roll in self.rolls:
            story = self.rolls[roll].story
            story = _threw(story, body) if kind == "amend" else _after(story, body["reason"])
            self.rolls[roll] = self.rolls[roll]._replace(story=story)

    def check(self, row: Json) -> Proven:
        """Also works out again what is shown of each die."""
        if (proven := self.rolls.pop(row["seq"], None)) is None:
            raise Invalid("the ledger has no such roll")
        story = _after(b"", row["post_id"], row["speaker"])
        for result in row["results"]:
            story = _threw(story, result)
        if row["void_reason"] is not None:
            story = _after(story, row["void_reason"])
        last = row["results"][-1]
        same = (story, row["expression"], row["total"]) == (proven.story, last["expression"], last["total"])
        require(same, f"roll {row['seq']} is not as the ledger has it")
        for result in row["results"]:
            _show(result)
        return proven


def _show(stored: Json) -> None:
    faces = iter(stored["draws"])
    roll = dice.parse_canonical(stored["expression"])
    result = dice.evaluate(roll, lambda _: next(faces)[1])
    stored.update(counts=roll.counts, natural=result.natural, working=result.working)
    for shown, term in zip(stored["terms"], result.terms, strict=True):
        shown.update(text=term.text, value=term.value, fate=term.fate, dice=term.dice)
        require(isinstance(shown["label"], str | None), "a term’s label is not text")
    texts = [
        stored["reading"],
        stored["token"],
        *stored["notes"],
        *stored.get("helpers", ()),
        *(stored.get(name) or "" for name in _TEXTS),
    ]
    require(all(type(text) is str for text in texts), "a result holds something else where text belongs")
    require(stored["success"] in (True, False, None), "a result’s success is not true, false or null")
    if stored["target"] is not None:
        target = dice.Target(**stored["target"])
        require(type(target.number) is int and type(target.text) is str, "a result’s target is malformed")
        target.met_by(result.total)
    for low, high, *words in stored.get("bands", ()):
        sound = all(isinstance(end, int | None) for end in (low, high)) and len(words) == 4
        require(sound and all(isinstance(word, str | None) for word in words), "a result’s bands are malformed")
    for part in stored.get("parts", ()):
        require(all(type(part[name]) is str for name in _PART_TEXTS), "a result’s parts are malformed")
    require(all(type(cost) is int for cost in stored.get("spends", {}).values()), "a result’s costs are malformed")
