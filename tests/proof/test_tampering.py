"""Changes to a file by someone who does not hold the key."""

import json
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pbp import proof
from tests.proof.host import CASES

FILE = (CASES / "good-sealed.jsonl").read_bytes()
LINES = FILE.splitlines()
FAILS = (proof.Broken, proof.Unreadable)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)


def unpacked():
    lines = [json.loads(line) for line in LINES]
    return [{**line, "body": json.loads(line["body"])} if line.get("body") else line for line in lines]


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in children:
        yield (*path, step), child
        yield from places(child, (*path, step))


def changed(path, value, rehash=False):
    lines = unpacked()
    parent = lines
    for step in path[:-1]:
        parent = parent[step]
    parent[path[-1]] = value
    line = lines[path[0]]
    if path[1] == "body" and len(path) > 2:
        line["body"] = json.dumps(line["body"], separators=(",", ":"), ensure_ascii=False)
        if rehash:
            line["digest"] = proof.digest(line["body"]).hex()
    elif path[1] != "body" and "body" in line:
        line["body"] = json.loads(LINES[path[0]])["body"]
    return [*LINES[: path[0]], json.dumps(line).encode(), *LINES[path[0] + 1 :]]


PLACES = [(path, value) for path, value in places(unpacked()) if len(path) > 1]
LEAVES = [(path, value) for path, value in PLACES if not isinstance(value, dict | list)]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


def test_writing_back_the_same_value_leaves_the_file_sound():
    for path, value in LEAVES[::5]:
        assert proof.verify(changed(path, value, rehash=True)).size == 12


def test_the_smallest_change_to_each_value_fails():
    for path, value in LEAVES:
        nudged = value + 1 if isinstance(value, int) else "" if value is None else "01"[value[0] == "0"] + value[1:]
        with pytest.raises(FAILS):
            proof.verify(changed(path, nudged, rehash=True))


@seeded
@given(st.sampled_from(PLACES), ANYTHING, st.booleans())
def test_changing_any_one_value_fails(place, value, rehash):
    path, old = place
    sealing = path[1:] == ("body",) and value is None
    assume(json.dumps(value) != json.dumps(old) and not sealing)
    with pytest.raises(FAILS):
        proof.verify(changed(path, value, rehash))


@seeded
@given(st.integers(0, len(FILE)), st.integers(0, 900), st.binary(max_size=8))
def test_a_damaged_file_gets_a_verdict_and_never_another_history(start, length, junk):
    with suppress(*FAILS):
        report = proof.verify((FILE[:start] + junk + FILE[start + length :]).split(b"\n"))
        assert report.head.hex() == json.loads(LINES[-1])["head"]


@pytest.mark.parametrize(
    ("lines", "entry", "saying"),
    [
        ([*LINES[:-2], LINES[-1]], 12, "checkpoint counts 12"),
        ([*LINES[:-1], LINES[5], LINES[-1]], 13, "checkpoint counts 12"),
        ([*LINES, LINES[5]], None, "past its checkpoint"),
        ([*LINES, *LINES], None, "past its checkpoint"),
        ([*LINES[:5], b'{"body": null, ' + LINES[5][1:], *LINES[6:]], 5, "repeated"),
        (changed((5, "total"), 20), 5, "field that the format does not"),
        (changed((5, "text"), json.loads(LINES[2])["text"]), 5, "only an open roll"),
        (changed((7, "text"), json.loads(LINES[2])["text"]), 7, "only an open roll"),
        (changed((2, "text", "text"), json.loads(LINES[2])["text"]["text"].replace("\n", "\r")), 2, "written"),
        (changed((2, "text", "text"), "\ud800"), 2, "surrogate"),
        (changed((2, "body"), "\ud800"), 2, "surrogate"),
        (changed((0, "note"), "Trust me"), None, "header before entry 1 is malformed"),
        (changed((5, "head"), "0" * 64), 5, "field that the format does not"),
        ([*LINES[:5], b'{"body": null}', *LINES[6:]], 5, '"digest" is missing'),
        (changed((2, "text", "note"), "Trust me"), 2, "field that the format does not"),
        (changed((13, "note"), "Trust me"), None, "checkpoint after entry 12 is malformed"),
        (changed((13, "size"), -4), 1, "checkpoint counts -4"),
    ],
)
def test_nothing_can_be_added_around_the_signed_bodies(lines, entry, saying):
    with pytest.raises(proof.Broken, match=saying) as caught:
        proof.verify(lines)
    assert caught.value.entry == entry
