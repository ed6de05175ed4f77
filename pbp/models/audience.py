"""Who may read a thing, as one column that both Python and SQL can test.

An audience is `*`, or member ids between spaces. The GMs belong to every audience without being named.
"""

from collections.abc import Iterable
from typing import Annotated

from sqlalchemy import Text
from sqlalchemy.orm import mapped_column


class AudienceText(Text):
    """The type of every column that is declared `Mapped[Audience]`. To the database it is plain text."""


Audience = Annotated[str, mapped_column(AudienceText)]

EVERYONE: Audience = "*"
GMS: Audience = " "


def only(members: Iterable[str] | None) -> Audience:
    """The audience of these members and the GMs. None gives everyone."""
    if members is None:
        return EVERYONE
    return GMS + "".join(f"{member} " for member in sorted(set(members)))


def named(audience: Audience) -> set[str]:
    """The ids of the members that an audience lists. Everyone lists none."""
    return set() if audience == EVERYONE else set(audience.split())


def includes(audience: Audience, member: str | None) -> bool:
    """Whether an audience is everyone or lists this member. It does not know who is a GM: see `Reader.in_audience`."""
    return audience == EVERYONE or f" {member} " in audience


def both(first: Audience, second: Audience) -> Audience:
    """Those who are in both audiences."""
    if first == EVERYONE:
        return second
    if second == EVERYONE:
        return first
    return only(named(first) & named(second))


def either(first: Audience, second: Audience) -> Audience:
    """Those who are in one audience or the other."""
    return EVERYONE if EVERYONE in (first, second) else only(named(first) | named(second))
