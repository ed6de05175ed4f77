"""Bodies that the key's holder signed, but that the format does not allow."""

import json
from copy import deepcopy

import pytest

from tests.proof.host import Host


@pytest.fixture
def host():
    host = Host()
    host.post("1d1")
    host.amend(2, "2d1")
    host.void(2)
    return host


@pytest.mark.parametrize("seq", [1, 2, 3, 4])
def test_every_field_is_required_and_has_a_type(host, seq):
    body = deepcopy(host[seq])
    for name in body:
        host.bodies[seq - 1] = {other: value for other, value in body.items() if other != name}
        assert host.is_caught(seq, f'"{name}"')
        for wrong in (True, 1.0, {}, [None]):
            host.bodies[seq - 1] = {**body, name: wrong}
            assert host.is_caught(seq, f'"{name}"')


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("kind", ["Roll", "note", None]),
        ("total", [2**53, -(2**53), "1", None]),
        ("index", [False, 0.0, "0"]),
        ("draws", [[[1, True]], [[1.0, 1]], [[1, 1, 1]], [[1]], [1, 1], [[1, 0]], [[1, 2]], [[2**53, 1]]]),
        ("member", ["", "a" * 65, "a b", "wren\n", "é"]),
        ("post", ["", "a/b", 7]),
        ("nonce", ["A" * 32, "a" * 31, "a" * 32 + "\n", "٣" * 32]),
        ("salt", ["", "a" * 33]),
        ("words", ["A" * 64, "a" * 32]),
        ("nonce_by", ["host", None]),
        ("at", ["2027-01-02", "2027-01-02T09:00:00", "2027-01-02T09:00:00+01:00", "2027-02-30T09:00:00Z"]),
        ("at", ["2027-01-02T24:00:00Z", "2027-01-02T09:00:0٣Z"]),
    ],
)
def test_a_value_outside_its_pattern_is_refused(host, name, values):
    for value in values:
        host[2][name] = value
        assert host.is_caught(2, f'"{name}"')


def test_base64_has_one_spelling(host):
    right = host[2]["signature"]
    spare_bits = right[:-3] + chr(ord(right[-3]) + 1) + "=="
    for wrong in (spare_bits, right[:-2], right + "=", right + "\n", f"{right[:64]}\n{right[64:]}", "é"):
        host[2]["signature"] = wrong
        assert host.is_caught(2, "base64")


def test_a_body_is_one_strict_json_object(host):
    body = json.dumps(host[4])
    for wrong in ("", "[]", "null", body + body, body[:-1] + ', "x": NaN}', "\ufeff" + body, "[" * 100_000):
        host.bodies[3] = wrong
        assert host.is_caught(4, "not a JSON object")


@pytest.mark.parametrize("number", [2**53 - 1, 1 - 2**53])
def test_the_largest_integers_are_within_the_format(host, number):
    host[2].update(total=number, draws=[[abs(number), 1]])
    assert host.is_caught(2, "die 1 is recorded")
