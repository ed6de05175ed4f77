"""A roll's result, as it is stored and shown."""

from collections.abc import Callable
from dataclasses import asdict

from pbp import dice
from pbp.models.base import Json
from pbp.rules import Attempt


def evaluate(attempt: Attempt, faces: Callable[[int], int]) -> Json:
    """Works out an attempt's result from the faces that its dice show."""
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
    return signed | shown
