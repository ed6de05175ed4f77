"""Reads values from another service's JSON, where any of them may be missing, null or of another type."""

from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pbp import text
from pbp.errors import Refusal
from pbp.models.base import Json


def as_object(value: object) -> Json:
    """The value if it is an object, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """The value as a list, whether it is one, a single item or null."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_text(value: object) -> str:
    """Text or a number as text that can be stored. Anything else is empty."""
    if not isinstance(value, str):
        # Some programs save the id 12 as 12.0.
        return str(value).removesuffix(".0") if type(value) in (int, Decimal) else ""
    return value if value.isprintable() else text.normalise_line_ends(text.UNSTORABLE.sub("\ufffd", value), "text")


@lru_cache(maxsize=1024)
def _line(given: str, limit: int) -> str:
    return text.line(given, "name", 4 * limit)[:limit]


def label(value: object, limit: int = 60) -> str:
    """A name, whether it is given as text or as an object that has one."""
    given = value.get("name") if isinstance(value, dict) else value
    return _line(as_text(given)[:limit], limit) if given else ""


def as_time(value: object) -> datetime | None:
    """A time in ISO 8601, which is in UTC unless it says otherwise."""
    if value is None or value == "":
        return None
    try:
        found = datetime.fromisoformat(as_text(value).strip())
        if 1900 < found.year < 9000:
            return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except ValueError:
        pass
    raise Refusal(f"the time “{as_text(value)[:40]}” is not written like 2024-03-09T18:30:00Z")
