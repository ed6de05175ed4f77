"""Finds the names of a character's sheet in a token."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from pbp.dice.characters import fold

# A sheet cannot change what `d20` or `5` means.
NOTATION = re.compile(r"[0-9]*d(?:[0-9]+|%|f)(?!\w)|[\W0-9]*$")
# A name is a whole word, but for the dice that it counts: `LEVELd6`.
NAME_ENDS = r"(?:(?!\w)|(?=d[0-9]))"
WORD_START = re.compile(r"\b\w")


class Entry(NamedTuple):
    name: str
    value: int | str


class Sheet:
    def __init__(self, entries: Iterable[tuple[str, int | str]] = ()) -> None:
        self.entries = {" ".join(fold(name).split()): Entry(name, value) for name, value in entries}
        self.by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for key in sorted(self.entries, key=len, reverse=True):
            if not NOTATION.match(key):
                self.by_initial[key[0]].append(key)

    def match(self, text: str, at: int) -> tuple[Entry, int] | None:
        """The longest name that starts here in folded text, and where it ends."""
        for key in self.by_initial.get(text[at : at + 1], ()):
            words = key.split(" ")
            if text.startswith(words[0], at):
                pattern = re.compile(" +".join(map(re.escape, words)) + NAME_ENDS)
                if found := pattern.match(text, at):
                    return self.entries[key], found.end()
        return None

    def has_roll(self, text: str, start: int, end: int) -> bool:
        """Whether a named roll starts in this stretch of folded text."""
        matches = (self.match(text, word.start()) for word in WORD_START.finditer(text, start, end))
        return any(found and isinstance(found[0].value, str) for found in matches)

    def like(self, word: str) -> list[str]:
        return [self.entries[key].name for key in get_close_matches(word, self.entries, n=2, cutoff=0.65)]
