import json
from datetime import datetime, timedelta, timezone
from hashlib import sha256

from pbp import proof
from tests.proof.host import key

NONCE = "0123456789abcdef" * 2
STATEMENT = proof.Statement("camp", "wren", NONCE, 2, "1d20+5")


def face(signature, k, sides):
    return 1 + int(sha256(signature + bytes([0, 0, k // 256, k % 256])).hexdigest(), 16) % sides


def test_a_statement_is_six_lines_and_an_amendment_seven():
    assert STATEMENT.message() == f"pbp-roll-v1\ncamp\nwren\n{NONCE}\n2\n1d20+5\n".encode()
    assert STATEMENT.amendment(3) == f"pbp-amend-v1\ncamp\nwren\n{NONCE}\n2\n1d20+5\n3\n".encode()


def test_a_statement_has_only_one_signature():
    first, second = (key("first").sign(STATEMENT.message()) for _ in range(2))
    assert first == second
    assert len(first) == 256


def test_draws_are_counted_across_dice_of_every_size():
    sides = [6, 20, 1_000_000] * 100
    draw = proof.faces(b"signed")
    assert [draw(n) for n in sides] == [face(b"signed", k, n) for k, n in enumerate(sides)]


def test_an_amendment_takes_every_earlier_die_of_that_size_before_any_new_one():
    history = [[(6, 1), (20, 17), (6, 2)], [(6, 1)], [(6, 1), (6, 2), (6, 5), (8, 8)]]
    draw = proof.amended_faces(history, b"signed")
    assert [draw(n) for n in (8, 6, 6, 1000, 6, 20)] == [8, 1, 2, face(b"signed", 0, 1000), 5, 17]
    assert [draw(6), draw(20)] == [face(b"signed", 1, 6), face(b"signed", 2, 20)]


def test_words_change_line_ends_and_nothing_else():
    assert proof.words(NONCE, " é\r\nb\rc\u2028\n") == sha256(f"{NONCE}\n é\nb\nc\u2028\n".encode()).hexdigest()


def test_a_body_is_in_utc_with_a_salt_of_its_own_and_bytes_in_base64():
    at = datetime(2027, 3, 1, 1, 30, tzinfo=timezone(timedelta(hours=2)))
    first, second = (json.loads(proof.entry_body(7, "roll", at, signature=b"\xfb\xff")) for _ in range(2))
    salt = first.pop("salt")
    assert proof.NONCE.fullmatch(salt)
    assert salt != second["salt"]
    assert first == {"seq": 7, "kind": "roll", "at": "2027-02-28T23:30:00Z", "signature": "+/8="}


def test_a_sealed_line_never_carries_the_text():
    assert json.loads(proof.entry_line(bytes(32), None, (NONCE, "secret"))) == {"digest": "0" * 64, "body": None}
