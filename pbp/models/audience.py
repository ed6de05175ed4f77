"""Who may read a thing, as one column that both Python and SQL can test.

An audience is `*`, or member ids between spaces. The GMs belong to every audience without being named.
"""

from collections.abc import Iterable

Audience = str

EVERYONE: Audience = "*"
GMS: Audience = " "


def only(members: Iterable[str] | None) -> Audience:
    return EVERYONE if members is None else GMS + "".join(f"{member} " for member in sorted(set(members)))


def named(audience: Audience) -> set[str]:
    return set() if audience == EVERYONE else set(audience.split())


def includes(audience: Audience, member: str | None) -> bool:
    return audience == EVERYONE or f" {member} " in audience


def both(first: Audience, second: Audience) -> Audience:
    if EVERYONE in (first, second):
        return second if first == EVERYONE else first
    return only(named(first) & named(second))


def either(first: Audience, second: Audience) -> Audience:
    return EVERYONE if EVERYONE in (first, second) else only(named(first) | named(second))
