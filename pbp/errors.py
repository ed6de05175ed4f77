"""The ways in which a request is turned down. Every message is written for the person who sent it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any


class Problem(Exception):
    """A request that is turned down, with a message for its sender and the HTTP status to answer with."""

    status: int

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class Forbidden(Problem):
    """The user may know of this thing, but may not do that to it."""

    status = 403


class Missing(Problem):
    """The thing does not exist, or is not the reader's to see. One error serves both, so that nobody can tell."""

    status = 404

    def __init__(self, message: str = "There is nothing here, or it is not yours to see.") -> None:
        super().__init__(message)


class Conflict(Problem):
    """The request clashes with something that has happened meanwhile.

    `code` names the clash for a program, and `post` is the id of the post that it concerns, if any.
    """

    status = 409

    def __init__(self, message: str, *, code: str = "conflict", post: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.post = post


class Throttled(Problem):
    """The sender has made too many requests, and must wait."""

    status = 429


@dataclass(frozen=True, slots=True)
class Fix:
    """A one-tap rewrite: put `text` in place of the characters from `start` to `end`."""

    label: str
    start: int
    end: int
    text: str

    def apply(self, source: str) -> str:
        """Return `source` with this fix made."""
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

    def offset_by(self, offset: int) -> "Refusal":
        """The same refusal, for a larger text in which the refused one starts at `offset`."""
        span = None
        if self.span:
            start, end = self.span
            span = (start + offset, end + offset)
        fixes = (replace(fix, start=fix.start + offset, end=fix.end + offset) for fix in self.fixes)
        return Refusal(self.message, span=span, fixes=fixes, field=self.field)


class Invalid(Exception):
    """A row of an imported archive is not valid. The message says why, without quoting the row."""


def require(holds: object, fault: str) -> None:
    """Raise `Invalid` with the message `fault` unless `holds` is true."""
    if not holds:
        raise Invalid(fault)


def require_one_of(row: dict[str, Any], name: str, allowed: Collection[str | None]) -> None:
    """Raise `Invalid` unless the row's column `name` has one of the allowed values."""
    require(row[name] in allowed, f"its “{name}” is not one that this release knows")
