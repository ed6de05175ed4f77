"""Finds the names of a character's sheet in a token."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from pbp.dice.folding import fold

# A sheet cannot change what `d20` or `5` means.
NOTATION = re.compile(r"[0-9]*d(?:[0-9]+|%|f)(?!\w)|[\W0-9]*$")
# A name is a whole word, but for the dice that it counts: `LEVELd6`.
NAME_ENDS = r"(?:(?!\w)|(?=d[0-9]))"
WORD_START = re.compile(r"\b\w")


class SheetEntry(NamedTuple):
    """A name on a sheet, and its value: a number, or the text of a named roll."""

    name: str
    value: int | str


class SheetNames:
    """The names of one sheet, indexed so that they can be matched in folded text."""

    def __init__(self, entries: Iterable[tuple[str, int | str]] = ()) -> None:
        # By folded name.
        self.entries = {" ".join(fold(name).split()): SheetEntry(name, value) for name, value in entries}
        # The names that can be used, longest first.
        self.by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for key in sorted(self.entries, key=len, reverse=True):
            if not NOTATION.match(key):
                self.by_initial[key[0]].append(key)

    def match(self, text: str, at: int) -> tuple[SheetEntry, int] | None:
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
        for word in WORD_START.finditer(text, start, end):
            if found := self.match(text, word.start()):
                entry, _ = found
                if isinstance(entry.value, str):
                    return True
        return False

    def like(self, word: str) -> list[str]:
        """Up to two names that the word may be a misspelling of."""
        return [self.entries[key].name for key in get_close_matches(word, self.entries, n=2, cutoff=0.65)]
