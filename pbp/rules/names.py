"""Finds skills, spells and characters by name, and says what a misspelt one may have meant."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from pbp.dice.characters import fold
from pbp.errors import Fix, Refusal
from pbp.rules.shapes import Actor, Context

DICE = re.compile(r"(?<!\w)[0-9]*d(?:[0-9]|%|f\b)|(?<!\w)[0-9]+ *d *[0-9]")
ARTICLE = re.compile(r"^(?:the|an?) ")
WORD = re.compile(r"\w[\w'-]*|\S")
LONGEST_NAME = 60


def key(name: str) -> str:
    return " ".join(fold(name).split())


def bare(name: str) -> str:
    return ARTICLE.sub("", key(name))


def among(name: str, names: Iterable[str]) -> str | None:
    """The name as the list spells it."""
    wanted = key(name)
    return next((each for each in names if key(each) == wanted), None)


def like(word: str, names: Iterable[str], cutoff: float = 0.7) -> list[str]:
    known, typed = {key(name): name for name in names}, key(word)
    longer = [each for each in known if len(typed) > 2 and any(part.startswith(typed) for part in each.split())]
    close = get_close_matches(typed, known, n=2, cutoff=cutoff)
    return [known[each] for each in dict.fromkeys(close + longer)][:3]


def either(names: Iterable[str], word: str = "or") -> str:
    *rest, last = names
    return f"{', '.join(rest)} {word} {last}" if rest else last


def suggesting(message: str, span: tuple[int, int], names: list[str], *more: Fix) -> Refusal:
    question = f" Did you mean {either(names)}?" if names else ""
    return Refusal(message + question, span=span, fixes=[*(Fix(name, *span, name) for name in names), *more])


class Words:
    """A place in a token. `text` is `source` folded, character for character."""

    def __init__(self, source: str) -> None:
        self.source, self.text, self.at = source, fold(source), 0

    def skip(self, marks: str = "") -> bool:
        """Moves over spaces and these marks, and says whether anything is left."""
        self.at = len(self.text) - len(self.text[self.at :].lstrip(" " + marks))
        return self.at < len(self.text)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.skip()
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def name(self, names: Iterable[str]) -> str | None:
        """Takes the longest of the names that stands here."""
        self.skip()
        found, end = None, self.at
        for name in names:
            words = fold(name).split()
            if words and self.text.startswith(words[0], self.at) and words[-1] in self.text:
                match = re.compile(" +".join(map(re.escape, words)) + r"(?!\w)").match(self.text, self.at)
                if match and match.end() > end:
                    found, end = name, match.end()
        self.at = end
        return found

    def typed(self, start: int, end: int | None = None) -> str:
        return " ".join(self.source[start:end].split())

    def guess(self, names: Iterable[str], cutoff: float = 0.7) -> tuple[tuple[int, int], list[str]]:
        """The next few words that come nearest to one of the names, and those names."""
        self.skip()
        names = list(names)
        ends = [word.end() for word in WORD.finditer(self.text, self.at)][:4] or [self.at]
        for bar in (0.85, cutoff):
            for end in reversed(ends):
                count = len(self.text[self.at : end].split())
                fitting = [name for name in names if len(name.split()) >= count]
                if self.text[end - 1 : end].isalnum() and (found := like(self.text[self.at : end], fitting, bar)):
                    return (self.at, end), found
        return (self.at, ends[0]), []

    def unknown(self, complaint: str, names: Iterable[str], *more: Fix) -> Refusal:
        span, near = self.guess(names)
        return suggesting(complaint.format(self.typed(*span)), span, near, *more)

    def heading_last(self, names: Iterable[str]) -> list[Fix]:
        """For `Leap: agility`, the fix `agility # Leap`."""
        heading, _, rest = self.source.partition(":")
        moved = f"{rest.strip()} # {heading.strip()}"
        return [Fix(moved, 0, len(self.source), moved)] if Words(rest).name(names) else []

    def stray(self, advice: str, names: Iterable[str]) -> Refusal:
        """For words that would otherwise change nothing, unnoticed."""
        note = Fix("Keep it as a note", self.at, self.at, "# ")
        return self.unknown(f"“{{}}” means nothing in this roll. {advice}", names, note)


def characters_called(name: str, context: Context) -> list[Actor]:
    """The characters that a name fits best. Whole names come before first names."""
    wanted, cast = bare(name), context.others()
    whole = [each for each in cast if bare(each.name) == wanted]
    first = [each for each in cast if bare(each.name).split(" ")[0] == wanted]
    found = whole or first
    return [each for each in found if each.id != context.actor.id] or found


def character(name: str, span: tuple[int, int], context: Context, itself: str) -> Actor:
    """Another character. `itself` is what to say to one who names themselves."""
    found, me = characters_called(name, context), context.actor
    if len(found) == 1 and found[0].id != me.id:
        return found[0]
    if len(found) == 1 or (not found and bare(name) in (bare(me.name), bare(me.name).split(" ")[0])):
        raise Refusal(itself, span=span)
    if found:
        choices = list(dict.fromkeys(each.name for each in found))[:5]
        if len(choices) == 1:
            raise Refusal(f"Several characters are called {name}. One of them needs another name.", span=span)
        raise suggesting(f"Several characters are called {name}.", span, choices)
    known = [each.name for each in context.others() if each.id != me.id]
    firsts = {each.split(" ")[0]: each for each in known}
    near = like(name, known) or [firsts[each] for each in like(name, firsts, 0.6)]
    raise suggesting(f"No character that you have met is called “{name}”.", span, near)


def check_name(name: str, path: str, taken: Iterable[str] = ()) -> None:
    """Refuses a name that a token could not hold."""
    folded, fault = key(name), ""
    if mark := re.search(r"[\[\]#,:;`\\]", folded):
        fault = f"cannot hold “{mark[0]}”, which has a meaning in rolls"
    elif DICE.search(folded) or not re.search(r"[^\W0-9]", folded):
        fault = "would be read as dice or a number"
    elif word := re.search(r"^\(?(?:secret|blind|ooc)\)?(?: |$)|[ (](?:secret|blind)\)?$|\bopposed by\b", folded):
        fault = f"holds “{word[0].strip()}”, which has a meaning in rolls. Join its words with a hyphen, or rename it"
    elif among(name, taken):
        fault = "already means something else here. Choose another name"
    if fault:
        raise Refusal(f"“{name}” {fault}.", field=path)
