"""The ways in which a request is turned down. Every message is written for the person who sent it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any


class Problem(Exception):
    status: int

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class Forbidden(Problem):
    status = 403


class Missing(Problem):
    """Also raised for what exists but is not the reader's to see, so that the two cannot be told apart."""

    status = 404

    def __init__(self, message: str = "There is nothing here, or it is not yours to see.") -> None:
        super().__init__(message)


class Conflict(Problem):
    status = 409

    def __init__(self, message: str, *, code: str = "conflict", post: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.post = post


class Throttled(Problem):
    status = 429


@dataclass(frozen=True, slots=True)
class Fix:
    """A one-tap rewrite: put `text` in place of the characters from `start` to `end`."""

    label: str
    start: int
    end: int
    text: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


class Refusal(Problem):
    """Content that cannot be taken as it is. `span` and the fixes count characters of the text that was given."""

    status = 422

    def __init__(
        self, message: str, *, span: tuple[int, int] | None = None, fixes: Iterable[Fix] = (), field: str | None = None
    ) -> None:
        super().__init__(message)
        self.span = span
        self.fixes = tuple(fixes)
        self.field = field

    def shifted(self, offset: int) -> "Refusal":
        """The same refusal, for a larger text in which the refused one starts at `offset`."""
        span = self.span and (self.span[0] + offset, self.span[1] + offset)
        fixes = (replace(fix, start=fix.start + offset, end=fix.end + offset) for fix in self.fixes)
        return Refusal(self.message, span=span, fixes=fixes, field=self.field)


class Invalid(Exception):
    """Says what is wrong with a row, without quoting it."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Invalid(fault)


def require_one_of(row: dict[str, Any], name: str, allowed: Collection[str | None]) -> None:
    require(row[name] in allowed, f"its “{name}” is not one that this release knows")
