"""The fields of each kind of ledger line and entry body, and the checks of what each may hold."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, NamedTuple, NoReturn

from pbp.proof.errors import Broken
from pbp.proof.statement import NONCE

Fields = dict[str, Any]
MAX_INTEGER = 2**53 - 1
TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt]([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]00:00)", re.ASCII)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Fields:
    fields = dict(pairs)
    if len(fields) != len(pairs):
        raise Broken("a JSON key is repeated, so two programs could read it differently")
    return fields


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_no_constant)


def parse(text: str) -> Fields | None:
    """The JSON object in `text`, or None if it is anything else."""
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if type(value) is dict else None


def decode_base64(text: str, name: str) -> bytes:
    """Decodes the field `name`, or raises Broken.

    Decoders forgive stray characters and spare bits, so only the one right spelling is taken.
    """
    try:
        raw = b64decode(text)
        if b64encode(raw).decode() == text:
            return raw
    except ValueError:
        pass
    raise Broken(f'"{name}" is not standard base64')


class FieldRule(NamedTuple):
    """What a field may hold: a test, and its description for the message when that fails."""

    description: str
    allows: Callable[[Any], object]


def _matching(description: str, pattern: str) -> FieldRule:
    fullmatch = re.compile(pattern).fullmatch
    return FieldRule(description, lambda value: type(value) is str and fullmatch(value))


def _is_integer(value: object) -> bool:
    # Not isinstance: Python counts true and false as integers.
    return type(value) is int and -MAX_INTEGER <= value <= MAX_INTEGER


def _is_time(value: object) -> bool:
    try:
        return type(value) is str and bool(TIME.fullmatch(value) and date.fromisoformat(value[:10]))
    except ValueError:
        return False


def _are_draws(value: object) -> bool:
    if type(value) is not list:
        return False
    for draw in value:
        if type(draw) is not list or len(draw) != 2:
            return False
        sides, face = draw
        if type(sides) is not int or type(face) is not int or not 1 <= face <= sides <= MAX_INTEGER:
            return False
    return True


TEXT = FieldRule("text", lambda value: type(value) is str)
TEXT_OR_NULL = FieldRule("text or null", lambda value: value is None or type(value) is str)
INTEGER = FieldRule("an integer of at most 53 bits", _is_integer)
ID = _matching("an id", r"[A-Za-z0-9_-]{1,64}")
SALT = _matching("32 lower-case hex digits", NONCE.pattern)
HASH = _matching("64 lower-case hex digits", r"[0-9a-f]{64}")

HEADER = {"format": TEXT, "campaign": ID}
ENTRY = {"digest": HASH, "body": TEXT_OR_NULL}
OPENED_ENTRY = {**ENTRY, "text": FieldRule("an object", lambda value: type(value) is dict)}
OPENING = {"salt": SALT, "text": TEXT}
FOOTER = {"size": INTEGER, "head": HASH, "signature": TEXT}

_EVERY_BODY = {"seq": INTEGER, "at": FieldRule("an RFC 3339 time in UTC", _is_time), "salt": SALT}
_DICE = {
    "expression": TEXT,
    "signature": TEXT,
    "draws": FieldRule("a list of [sides, face] with each face on its die", _are_draws),
    "total": INTEGER,
    "outcome": TEXT_OR_NULL,
}
_RULING = {"roll": INTEGER, "member": ID, "reason": TEXT}
BODIES = {
    "key": {**_EVERY_BODY, "campaign": ID, "public_key": TEXT, "previous": TEXT_OR_NULL},
    "roll": {
        **_EVERY_BODY,
        "member": ID,
        "speaker": TEXT,
        "post": ID,
        "words": HASH,
        "token": TEXT,
        "nonce": SALT,
        "nonce_by": FieldRule('"client" or "server"', lambda value: value in ("client", "server")),
        "index": INTEGER,
        **_DICE,
    },
    "amend": {**_EVERY_BODY, **_RULING, **_DICE},
    "void": {**_EVERY_BODY, **_RULING},
}


def _require(fields: Fields, rules: Mapping[str, FieldRule]) -> None:
    for name, rule in rules.items():
        if name not in fields:
            raise Broken(f'"{name}" is missing')
        if not rule.allows(fields[name]):
            raise Broken(f'"{name}" is not {rule.description}')


def check_line(fields: Fields, rules: Mapping[str, FieldRule]) -> None:
    """Raises Broken unless a line has exactly the fields that the rules name, and each is valid.

    No signature covers a line's own fields, so unlike a body it may not carry further ones.
    """
    _require(fields, rules)
    if len(fields) != len(rules):
        raise Broken("its line has a field that the format does not")


def read_body(text: str) -> Fields:
    """Parses an entry's body, and raises Broken unless it has the fields of its kind."""
    body = parse(text)
    if body is None:
        raise Broken("its body is not a JSON object")
    kind = body.get("kind")
    if type(kind) is not str or kind not in BODIES:
        raise Broken(f'"kind" is not one of {", ".join(BODIES)}')
    _require(body, BODIES[kind])
    return body
