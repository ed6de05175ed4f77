"""Turns the names that an author types into the members who may read."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

from pbp.errors import Fix, Refusal
from pbp.markup.limits import MAX_NAMES
from pbp.markup.parts import Address
from pbp.markup.syntax import INVISIBLE, QUOTES


@dataclass(frozen=True, slots=True)
class Name:
    """A character or a member. A non-player character has no `member`."""

    name: str
    member: str | None
    character: str | None = None
    languages: tuple[str, ...] = ()


_GM_TITLES = ("gm", "dm", "game master", "gamemaster", "game manager", "dungeon master")
GMS = frozenset(f"{the}{title}{s}" for the in ("", "the ") for title in _GM_TITLES for s in ("", "s"))
# These may be somebody's name, so they mean the GMs only when they are not.
_GM_KIN = frozenset(
    the + title for the in ("", "the ") for title in ("narrator", "storyteller", "keeper", "referee", "mc", "st")
)
_ARTICLES = ("the", "a", "an")
_SEPARATOR = re.compile(r"[,;&+、，]|\band\b", re.IGNORECASE)
_WORD = re.compile(r"[^\s,:;\[\]*|—–]+?(?=[-.!?…_~)]*+(?:[\s,:;\[\]*|—–]|$))")
_PLAIN = str.maketrans("’‘ʼ`´“”‐‑–", "'''''\"\"---", INVISIBLE)
_ACCENT = re.compile("[\u0300-\u036f]")
_TRIM = QUOTES + "@ "


def folded(name: str) -> str:
    """The same for every way of typing one name."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_PLAIN))
    return " ".join(name.casefold().split()).strip(_TRIM)


def key(typed: str) -> str:
    """The same for every way of typing one list of names."""
    return ",".join(sorted({folded(name) for name in _SEPARATOR.split(typed)} - {""}))


def _unaccented(name: str) -> str:
    return name if name.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", name))


class NameResolver:
    """The names of a campaign, fetched when the first one is needed."""

    def __init__(self, author: str, fetch: Callable[[], Sequence[Name]]) -> None:
        self.author = author
        self._fetch = fetch

    @cached_property
    def _names(self) -> Sequence[Name]:
        return self._fetch()

    @cached_property
    def _tables(self) -> list[dict[str, list[Name]]]:
        """Full names and first names, and then both without their accents."""
        tables: list[dict[str, list[Name]]] = [{}, {}, {}, {}]
        for name in self._names:
            full = folded(name.name)
            head, _, tail = full.partition(" ")
            first = tail if head in _ARTICLES and tail else head.strip(_TRIM + ",")
            for table, spelling in zip(tables, (full, first, _unaccented(full), _unaccented(first)), strict=True):
                table.setdefault(spelling, []).append(name)
        return tables

    def find(self, typed: str) -> list[Name] | None:
        """Everyone whom one name fits best: an empty list for the GMs, and None for nobody."""
        name = folded(typed)
        if name in GMS:
            return []
        if not name:
            return None
        plain = _unaccented(name)
        matches = [table.get(k, []) for table, k in zip(self._tables, (name, name, plain, plain), strict=True)]
        best = next(filter(None, matches), None)
        if best is None:
            return [] if name in _GM_KIN else None
        # The member `wren` and her character Wren Ashdown are both meant by "Wren".
        return best + [other for other in matches[1] if other.member == best[0].member and other not in best]

    def leading(self, text: str) -> int:
        """The length of the longest name that `text` starts with, or 0."""
        ends = [word.end() for word in islice(_WORD.finditer(text[:100]), 8)]
        return next((end for end in reversed(ends) if self.find(text[:end]) is not None), 0)

    def knows(self, typed: str) -> bool:
        """Whether a list of names holds anybody's."""
        if not any(map(str.isalpha, typed)):
            return False
        return any(self.find(name) is not None for name in {typed, *_SEPARATOR.split(typed)[:3]})

    def is_list(self, typed: str) -> bool:
        """Whether this is names and nothing else."""
        return all(self.find(name) is not None for name in _SEPARATOR.split(typed, MAX_NAMES))

    def address(self, typed: str, start: int) -> Address:
        """Resolve a list of names that stands at `start` in the post."""
        cuts = [cut.span() for cut in _SEPARATOR.finditer(typed)]
        if len(cuts) >= MAX_NAMES:
            raise Refusal(f"A secret can be addressed to {MAX_NAMES} names.", span=(start, start + len(typed)))
        starts, ends = [0, *(end for _, end in cuts)], [*(begin for begin, _ in cuts), len(typed)]
        people: list[list[Name]] = []
        at = 0
        while at < len(starts):
            # A name can have a comma or an "and" of its own, so the longest reading goes first.
            readings = (
                range(min(at + 2, len(ends) - 1), at, -1) if folded(typed[starts[at] : ends[at]]) not in GMS else ()
            )
            last = next((n for n in readings if self.find(typed[starts[at] : ends[n]])), at)
            name = typed[starts[at] : ends[last]]
            if folded(name):
                people.append(self._one(name.strip(), start + starts[at] + len(name) - len(name.lstrip())))
            at = last + 1
        everyone = [name for person in people for name in person]
        return Address(
            key(typed),
            tuple(dict.fromkeys(_shown(person) for person in people if person and person[0].member)),
            frozenset(name.character for name in everyone if name.character),
            frozenset([self.author, *(name.member for name in everyone if name.member)]),
        )

    def speakers(self, language: str) -> Address:
        """Those whose sheets list a language now. Nobody need speak it."""
        wanted = _unaccented(folded(language))
        found = [name for name in self._names if wanted in (_unaccented(folded(each)) for each in name.languages)]
        return Address(
            f"language:{folded(language)}",
            (language,),
            frozenset(name.character for name in found if name.character),
            frozenset([self.author, *(name.member for name in found if name.member)]),
        )

    def for_new_words(self, address: Address) -> Address:
        """The address that a secret has once its words are changed.

        If its characters changed hands with their secrets, it is for their present players. Otherwise it stays.
        """
        if not address.former:
            return address
        players = {name.member for name in self._names if name.member and name.character in address.characters}
        if not players <= address.audience:
            return address
        leaving = address.former - players - {self.author}
        return replace(address, audience=address.audience - leaving, former=frozenset())

    def _one(self, typed: str, start: int) -> list[Name]:
        found = self.find(typed)
        if found is not None and len({name.member for name in found}) <= 1:
            return found
        if found:
            message = f"“{typed}” could be {' or '.join(name.name for name in found[:5])}. Say which you mean."
            if len({folded(name.name) for name in found}) == 1:
                message = f"More than one of the cast is called “{typed}”. Use the name of the member you mean."
        else:
            message = (
                f"Nobody in this campaign is called “{typed}”. Check the name, so that the right people read this."
            )
            known = self._tables[1] | self._tables[0]
            found = [name for close in get_close_matches(folded(typed)[:40], known) for name in self.find(close) or ()]
            found.sort(key=lambda name: name.character is None)
        end = start + len(typed)
        choices = dict.fromkeys(name.name for name in found[:5] if self._is_plain(name.name))
        fixes = [Fix(f"Send it to {name}", start, end, name) for name in choices]
        raise Refusal(message, span=(start, end), fixes=[*fixes, Fix("Send it to the GMs instead", start, end, "GM")])

    def _is_plain(self, name: str) -> bool:
        """Whether typing this name in a tag would settle who is meant."""
        return len({other.member for other in self.find(name) or ()}) == 1 and not re.search(r"[\[\]:\\]", name)


def _shown(person: list[Name]) -> str:
    return next((name for name in person if name.character), person[0]).name
