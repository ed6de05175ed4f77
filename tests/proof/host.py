"""A host that holds the key. It plays honestly, and a test can then alter its books before it signs them."""

import json
from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

from pbp import dice, proof
from pbp.cli import main

CASES = Path(__file__).parent / "cases"
CAMPAIGN = "salt-marsh"


@cache
def key(name):
    return proof.signer(proof.new_key())


def base64(raw):
    return b64encode(raw).decode()


class Host:
    def __init__(self):
        self.key = key("first")
        self.bodies = []
        self.texts = {}
        self.sealed = set()
        self.append("key", campaign=CAMPAIGN, public_key=self.key.public_key, previous=None)

    def __getitem__(self, seq):
        return self.bodies[seq - 1]

    def append(self, kind, **fields):
        seq = len(self.bodies) + 1
        self.bodies.append(json.loads(proof.entry_body(seq, kind, datetime.now(UTC), **fields)))
        return seq

    def post(self, *expressions, member="wren", nonce=None, nonce_by="client", first_index=0, text="I leap.\nGo!"):
        nonce, salt, post = nonce or proof.new_salt(), proof.new_salt(), proof.new_salt()
        words = proof.words(salt, text)
        self.texts[words] = (salt, text)
        for position, expression in enumerate(expressions):
            index = first_index + expressions[:position].count(expression)
            signature = self.key.sign(proof.Statement(CAMPAIGN, member, nonce, index, expression).message())
            fields = {"member": member, "speaker": "Zoë", "post": post, "words": words, "token": expression}
            fields |= {"nonce": nonce, "nonce_by": nonce_by, "index": index}
            seq = self.append("roll", **fields, **rolled(expression, signature, proof.faces(signature)))
        return seq

    def statement(self, seq):
        return proof.Statement(CAMPAIGN, *(self[seq][name] for name in ("member", "nonce", "index", "expression")))

    def amend(self, roll, expression, number=None, keep_dice=True):
        history = [self[roll]["draws"]]
        history += [body["draws"] for body in self.bodies if body["kind"] == "amend" and body["roll"] == roll]
        signature = self.key.sign(self.statement(roll).amendment(number or len(history)))
        draw = proof.amended_faces(history if keep_dice else [], signature)
        return self.append("amend", roll=roll, member="gm", reason="Advantage.", **rolled(expression, signature, draw))

    def void(self, roll):
        return self.append("void", roll=roll, member="gm", reason="Not your turn.")

    def rekey(self, new=None, signed_by=None):
        new = new or key("second")
        previous = (signed_by or self.key).checkpoint(CAMPAIGN, len(self.bodies), self.head())
        self.key = new
        return self.append("key", campaign=CAMPAIGN, public_key=new.public_key, previous=previous)

    def renumber(self):
        for seq, body in enumerate(self.bodies, 1):
            body["seq"] = seq

    def stored(self):
        return [body if isinstance(body, str) else json.dumps(body) for body in self.bodies]

    def head(self):
        head = proof.EMPTY_HEAD
        for body in self.stored():
            head = proof.link(head, proof.digest(body))
        return head

    def lines(self):
        lines = [proof.header_line(CAMPAIGN)]
        for seq, body in enumerate(self.stored(), 1):
            text = self.texts.get(str(self[seq].get("words"))) if isinstance(self[seq], dict) else None
            lines.append(proof.entry_line(proof.digest(body), None if seq in self.sealed else body, text))
        size, head = len(self.bodies), self.head()
        lines.append(proof.footer_line(size, head, self.key.checkpoint(CAMPAIGN, size, head)))
        return [line.encode() for line in lines]

    def verify(self, since=None):
        return proof.verify(self.lines(), since)

    def is_caught(self, entry, saying, since=None):
        with pytest.raises(proof.Broken, match=saying) as caught:
            self.verify(since)
        return caught.value.entry == entry


def rolled(expression, signature, draw):
    result = dice.evaluate(dice.parse_canonical(expression), draw)
    fields = {"draws": result.draws, "total": result.total, "outcome": None}
    return {"expression": expression, "signature": signature, **fields}


def run(*arguments, **options):
    return CliRunner().invoke(main, ["verify", *map(str, arguments)], catch_exceptions=False, **options)
