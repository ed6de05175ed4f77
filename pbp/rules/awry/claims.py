"""Reads what a token claims for its roll, and writes such a token."""

import re
from dataclasses import dataclass, replace

from pbp.errors import Fix, Refusal
from pbp.rules import names, targets
from pbp.rules.awry.outcomes import BARS
from pbp.rules.names import Words
from pbp.rules.shapes import Actor, Context, Sheet

WORDS = ("prepared", "help", "penalty", "untrained", "using")
_WORD = r"(prepared|help(?:ed(?: +by)?)?|penalty|untrained|using)(?![\w'-])"
KEYWORD = re.compile(_WORD)
# A reason runs to the next keyword that has a comma before it or a colon after it, or to a target.
_TARGET = r"vs\b\.? *((?:(?:dc|>=|≥) *)?[0-9]+|(?:partial|full|outstanding)(?: +success)?)(?!\w)"
TARGET = re.compile(_TARGET)
REASON_END = re.compile(rf"[,;] *{_WORD}|\b{_WORD} *:|\b{_TARGET}|#|$")
NAME_END = re.compile(rf"[,;&]|\band\b|\b{_WORD}|\b{_TARGET}|#|$")
COLON, JOIN = re.compile(":"), re.compile(r"(?:[,&]|and\b)(?: *and\b)?")
ADVICE = "After the skill come prepared, help, penalty, untrained or using."


@dataclass(frozen=True)
class Claim:
    """A reason is None when it is not claimed, and empty when it is claimed without words."""

    name: str
    prepared: str | None = None
    penalty: str | None = None
    untrained: str | None = None
    helpers: tuple[Actor, ...] = ()
    using: tuple[str, ...] = ()
    needs: int | None = None
    note: str = ""

    def token(self) -> str:
        clauses = {
            "untrained": self.untrained,
            "prepared": self.prepared,
            "help": " and ".join(each.name for each in self.helpers) or None,
            "penalty": self.penalty,
            "using": " and ".join(self.using) or None,
        }
        written = ", ".join(f"{word}: {why}" if why else word for word, why in clauses.items() if why is not None)
        endings = (f"vs {self.needs}" if self.needs else "", f"# {self.note}" if self.note else "")
        return " ".join(filter(None, (self.name, written, *endings)))


def enhancements(sheet: Sheet) -> list[str]:
    return [*(row["name"] for row in sheet.get("abilities", ())), *sheet.get("traits", ())]


class ClaimReader:
    """Reads on from the name of the skill."""

    def __init__(self, words: Words, name: str, context: Context) -> None:
        self.words, self.context, self.claim = words, context, Claim(name)
        self.helper_spans: list[tuple[int, int]] = []

    def read(self) -> Claim:
        words = self.words
        words.take(COLON)
        while words.skip(",;"):
            if words.text[words.at] == "#":
                return replace(self.claim, note=words.typed(words.at + 1))
            if found := words.take(TARGET):
                self.target(found)
            elif not (found := words.take(KEYWORD)):
                raise words.stray(ADVICE, WORDS)
            elif found[1].startswith("help"):
                self.helpers(found.span())
            elif found[1] == "using":
                self.using(found.span())
            else:
                self.reason(found[1], found.span())
        return self.claim

    def target(self, found: re.Match[str]) -> None:
        needs = targets.read(found[1], BARS, ">=")[2] if len(found[1]) < 20 else 0
        if self.claim.needs or not 1 <= needs <= 4:
            raise Refusal("A roll takes one target: partial, full, outstanding or 1 to 4 successes.", span=found.span())
        self.claim = replace(self.claim, needs=needs)

    def reason(self, word: str, span: tuple[int, int]) -> None:
        words, why = self.words, ""
        if words.take(COLON):
            start, end = words.at, self.until(REASON_END)
            for comma in re.compile(r"[,;] *(\w+) *(?=[:,;]|$)").finditer(words.text, start, end):
                if near := names.like(comma[1], WORDS, 0.8):
                    raise names.suggesting(f"“{comma[1]}” would only be part of the reason.", comma.span(1), near)
            why, words.at = words.typed(start, end).rstrip(",; "), end
        if getattr(self.claim, word) is not None:
            fix = Fix(f"Leave out the second “{word}”", span[0], words.at, "")
            raise Refusal(f"“{word}” counts once, however many reasons there are.", span=span, fixes=[fix])
        self.claim = replace(self.claim, **{word: why})  # type: ignore[arg-type]

    def until(self, ending: re.Pattern[str]) -> int:
        found = ending.search(self.words.text, self.words.at)
        return found.start() if found else len(self.words.text)

    def more(self) -> bool:
        """Whether a list of names goes on."""
        words = self.words
        if not words.take(JOIN) or not words.skip() or words.text[words.at] == "#":
            return False
        return not (KEYWORD.match(words.text, words.at) or TARGET.match(words.text, words.at))

    def helpers(self, keyword: tuple[int, int]) -> None:
        words, context = self.words, self.context
        words.take(COLON)
        while True:
            words.skip()
            start = words.at
            # A whole name may itself hold a comma or an “and”.
            whole = words.name(each.name for each in context.others())
            end = self.until(NAME_END)
            name = words.typed(start, end)
            if not (name or whole):
                known = [each.name for each in context.others() if not each.npc and each.id != context.actor.id]
                fixes = [Fix(each, keyword[0], start, f"help: {each} ") for each in known[:6]]
                raise Refusal("Say who helps, as in “help: Tam”.", span=keyword, fixes=fixes)
            span, words.at = (start, start + len(words.text[start:end].rstrip())), end
            if not names.characters_called(name, context) and (near := names.like(name, WORDS, 0.8)):
                raise names.suggesting(f"No character is called “{name}”.", span, near)
            helper = names.character(name, span, context, "Help has to come from another character.")
            if all(each.id != helper.id for each in self.claim.helpers):
                self.claim = replace(self.claim, helpers=(*self.claim.helpers, helper))
                self.helper_spans.append(span)
            if not self.more():
                return

    def using(self, keyword: tuple[int, int]) -> None:
        words, sheet = self.words, self.context.actor.sheet
        known = [*enhancements(sheet), *sheet.get("equipment", ())]
        words.take(COLON)
        if not words.skip():
            raise Refusal("Say which ability, trait or item is used, as in “using: Flight”.", span=keyword)
        while True:
            if not (name := words.name(known)):
                raise words.unknown("The sheet has no ability, trait or item called “{}”.", known)
            self.claim = replace(self.claim, using=tuple(dict.fromkeys((*self.claim.using, name))))
            if not self.more():
                return
