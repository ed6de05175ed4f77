"""Reads what a token sets out to do, and writes such a token."""

import re
from dataclasses import dataclass, replace

from pbp.errors import Fix, Refusal
from pbp.rules import names, targets
from pbp.rules.fairyland import sheet as sheets
from pbp.rules.names import Words
from pbp.rules.shapes import Actor, Context

KINDS = ("essay", "agility", "body", "combat", "defend", "initiative", "move", "action")
RESERVED = (*KINDS, "size", "speed", "vs", "using", "with", "and", "dpower")
WILL = re.compile(r"will *:? *([0-9]{1,6})(?![\w.])")
MODIFIER = re.compile(r"([+-]) *([0-9]{1,6})(?![\w.])(?: *(?:\(([^()]*)\)|\[([^\[\]]*)\]))?")
DISTANCE = re.compile(r"([0-9]{1,6})(?![\w.])(?: +units?\b)?")
VERSUS = re.compile(r"(?:vs|versus)(?![^\W0-9])\.?")
DIFFICULTY = re.compile(r"(?:(?:dc|>=|≥) *)?-?[0-9]{1,6}(?![\w.])")
FILLER = re.compile(r"(?:using|with|and)\b:?|\+(?= *[^\W0-9])")
NAME_END = re.compile(r"[,;#+:]| -[0-9]|\bwill *[0-9]|\b(?:using|with)\b|$")
ADVICE = "An essay takes a vital, modifiers such as +1, spells and feats, will 2, and vs 8."


@dataclass(frozen=True)
class Plan:
    kind: str
    vital: str | None = None
    distance: int | None = None
    # Each with its reason.
    modifiers: tuple[tuple[int, str], ...] = ()
    knacks: tuple[str, ...] = ()
    will: int = 0
    difficulty: int | None = None
    opponent: Actor | None = None
    note: str = ""

    def token(self) -> str:
        versus = self.opponent.name if self.opponent else self.difficulty
        pieces = (
            self.kind,
            "" if self.distance is None else str(self.distance),
            self.vital,
            *(
                f"{amount:+} [{why}]" if ")" in why or "(" in why else f"{amount:+} ({why})" if why else f"{amount:+}"
                for amount, why in self.modifiers
            ),
            ", ".join(self.knacks),
            f"will {self.will}" if self.will else "",
            "" if versus is None else f"vs {versus}",
            f"# {self.note}" if self.note else "",
        )
        return " ".join(filter(None, pieces))


class PlanReader:
    def __init__(self, token: str, context: Context) -> None:
        self.words, self.context, self.plan = Words(token), context, Plan("essay")
        self.vitals = [*sheets.vitals(context.actor.sheet, context.options), "size"]
        self.knacks = sheets.knacks(context.actor.sheet)
        # Where each thing was said, for refusals.
        self.spans: dict[str, tuple[int, int]] = {}

    def span(self, what: str) -> tuple[int, int]:
        return self.spans.get(what, (0, len(self.words.text)))

    def read(self) -> Plan | None:
        words, known = self.words, [*KINDS, *self.vitals, *self.knacks]
        first = words.name(known)
        if not first:
            if not words.text.strip()[:1].isalpha():
                return None
            raise words.unknown(
                "“{}” is no kind of essay, nor a vital, spell or feat on this sheet.", known, *words.heading_last(known)
            )
        if first in KINDS:
            self.plan, self.spans["kind"] = Plan(first), (0, words.at)
        else:
            words.at, self.spans["kind"] = 0, (0, 0)
        if first == "action":
            words.skip(":#")
            return replace(self.plan, note=words.typed(words.at))
        if first == "move" and words.skip(":") and (found := words.take(DISTANCE)):
            self.plan, self.spans["distance"] = replace(self.plan, distance=int(found[1])), found.span(1)
            if words.take(re.compile(r":(?!.*\bvs\b)")):
                return replace(self.plan, note=words.typed(words.at))
        while words.skip(",;:"):
            if words.text[words.at] == "#":
                return replace(self.plan, note=words.typed(words.at + 1))
            self.piece()
        return self.plan

    def once(self, what: str, start: int) -> None:
        span = start, self.words.at
        if what in self.spans:
            raise Refusal(f"A roll takes one {what}.", span=span, fixes=[Fix("Leave this one out", *span, "")])
        self.spans[what] = span

    def piece(self) -> None:
        words, plan = self.words, self.plan
        start = words.at
        if found := words.take(WILL):
            self.once("amount of will", start)
            self.plan = replace(plan, will=int(found[1]))
        elif found := words.take(MODIFIER):
            why = words.typed(*found.span(3 if found[3] else 4)) if found[3] or found[4] else ""
            self.plan = replace(plan, modifiers=(*plan.modifiers, (int(found[1] + found[2]), why)))
        elif name := words.name([*self.knacks, *self.vitals]):
            self.once(name if name in self.knacks else "vital", start)
            self.plan = replace(plan, knacks=(*plan.knacks, name)) if name in self.knacks else replace(plan, vital=name)
        elif words.take(VERSUS):
            self.versus(start)
        elif found := words.take(DISTANCE):
            choices = [
                Fix(text, *found.span(), text) for text in (f"+{found[1]}", f"will {found[1]}", f"vs {found[1]}")
            ]
            raise Refusal(f"Is {found[1]} a modifier, will or the difficulty?", span=found.span(), fixes=choices)
        elif not words.take(FILLER) or not words.skip():
            words.at = start
            raise words.stray(ADVICE, [*self.vitals, *self.knacks])

    def versus(self, start: int) -> None:
        words = self.words
        if found := words.take(DIFFICULTY):
            self.plan = replace(self.plan, difficulty=targets.read(found[0], {}, ">=")[2])
        else:
            first = words.at
            if not words.text[first : first + 1].isalnum():
                raise Refusal("After vs comes a difficulty to reach, or a character.", span=(start, len(words.text)))
            words.name(each.name for each in self.context.others())
            ending = NAME_END.search(words.text, words.at)
            words.at = len(words.text[: ending.start() if ending else None].rstrip())
            name, span = words.typed(first, words.at), (first, words.at)
            other = names.character(name, span, self.context, "A character cannot oppose their own roll.")
            self.plan = replace(self.plan, opponent=other)
        self.once("difficulty or opponent", start)
