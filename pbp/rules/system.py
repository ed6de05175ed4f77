"""What every rule system can do. On its own it reads plain dice; a system overrides what it has rules for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pbp import dice
from pbp.dice.characters import UNPRINTABLE, fold
from pbp.errors import Fix, Refusal
from pbp.rules import names, plain, targets
from pbp.rules.fields import Field, Names, Prose
from pbp.rules.groups import Record, Step, record
from pbp.rules.shapes import Actor, Attempt, Band, Button, Contest, Context, Counter, Options, Sheet, Toggle

OPPOSED = re.compile(r"[ ,]*\bopposed +by\b *([^#:]*?) *(?:#(.*))?$")
# A note starts at a #, unless that repeats a roll, as in 3#1d20.
NOTE = re.compile(r"(?<![0-9])#| #")
NOBODY = Context(Actor(None, "", {}), {})
LAST_STEP = Step(
    "notes",
    "Languages and notes",
    "Anything else that is worth keeping with the character.",
    (
        Names("languages", "Languages", "One on each line. You can read what others write in them."),
        Prose("notes", "Notes"),
    ),
)


@dataclass(frozen=True)
class System:
    title: str
    narrator: str
    npc: str = "non-player character"
    # One sentence, for the GM who is choosing.
    pitch: str = ""
    # What a rest does, if anything.
    rest: str = ""

    # Sheets and options

    def settings(self) -> Sequence[Field]:
        return ()

    def check_options(self, options: Options) -> Options:
        return record(self.settings(), "Options").check(options)

    def steps(self, sheet: Sheet, name: str, options: Options) -> tuple[Step, ...]:
        """The form for a stored sheet. Its fields are all that a sheet may hold."""
        return (LAST_STEP,)

    def layout(self, sheet: Sheet, name: str, options: Options) -> Record:
        return record([each for step in self.steps(sheet, name, options) for each in step.fields], "Sheet")

    def check_sheet(self, sheet: Sheet, name: str, options: Options, before: Sheet | None = None) -> Sheet:
        """The sheet with every field filled in. What `before` holds stays allowed, whatever the GM has changed."""
        return self.layout(before or {}, name, options).check(sheet)

    def followed(self, before: Sheet, after: Sheet, name: str) -> Sheet:
        """After a step of the form, moves the suggested values that depend on it."""
        return after

    def facts(self, sheet: Sheet, name: str, options: Options) -> dict[str, object]:
        """Whatever the system's sheet template needs that the sheet does not hold."""
        return {}

    def summary(self, sheet: Sheet) -> str:
        return " · ".join(f"{each.name} {each.current}/{each.maximum}" for each in self.counters(sheet)[:3])

    def languages(self, sheet: Sheet) -> tuple[str, ...]:
        return tuple(sheet.get("languages", ()))

    def counters(self, sheet: Sheet) -> tuple[Counter, ...]:
        return ()

    def with_counter(self, sheet: Sheet, counter: str, current: int) -> Sheet:
        return {**sheet, counter: {**sheet[counter], "current": current}}

    def adjusted(self, sheet: Sheet, counter: str, delta: int) -> Sheet:
        counters = {each.name: each for each in self.counters(sheet)}
        name = names.among(counter, counters)
        if not name:
            has = f"It has {names.either(counters, 'and')}." if counters else "It has none."
            raise Refusal(f"This sheet has no such counter. {has}", field="counter")
        return self.with_counter(sheet, name, max(0, min(counters[name].maximum, counters[name].current + delta)))

    def rested(self, sheet: Sheet) -> Sheet:
        return sheet

    def condition(self, sheet: Sheet) -> str | None:
        """A word for a character who cannot take a turn."""
        return None

    # Tokens

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        """What plain dice may use in place of a number or a whole roll."""
        return {}

    def direction(self, options: Options) -> str | None:
        """Which way a bare `vs 15` plays."""
        return ">="

    def bands(self, roll: dice.Roll, options: Options) -> tuple[Band, ...]:
        """The outcomes of plain dice."""
        return ()

    def attempt(self, token: str, context: Context) -> Attempt | None:
        """Reads a token that holds no dice, or gives None to leave it to the dice."""
        return None

    def interpret(self, token: str, context: Context) -> tuple[Attempt, ...]:
        if len(token) > dice.MAX_TOKEN_LENGTH:
            raise Refusal(f"A roll can be up to {dice.MAX_TOKEN_LENGTH} characters long.", span=(0, len(token)))
        if control := UNPRINTABLE.search(token):
            fix = Fix("Take it out", *control.span(), "")
            raise Refusal("There is an invisible control character here.", span=control.span(), fixes=[fix])
        folded = fold(token)
        opposed = OPPOSED.search(folded) if "opposed" in folded else None
        end = opposed.start() if opposed else len(token)
        has_dice = names.DICE.search(NOTE.split(folded[:end])[0])
        own = None if has_dice else self.attempt(token[:end], context)
        found = (own,) if own else self._plain(token[:end], context)
        if opposed:
            found = (self._opposed(found, token, opposed, context),)
        if len(found) > 1:
            return found
        return (replace(found[0], switches=lambda: self._accepted(found[0], token[end:], context)),)

    def accepts(self, token: str, context: Context) -> bool:
        try:
            self.interpret(token, context)
        except Refusal:
            return False
        return True

    def _plain(self, token: str, context: Context) -> tuple[Attempt, ...]:
        found = plain.attempts(token, self.names(context.actor.sheet), self.direction(context.options))
        return tuple(
            replace(each, bands=bands) if each.roll and (bands := self.bands(each.roll, context.options)) else each
            for each in found
        )

    def _opposed(self, found: tuple[Attempt, ...], token: str, clause: re.Match[str], context: Context) -> Attempt:
        attempt, span = found[0], clause.span()
        if len(found) > 1 or not attempt.roll:
            raise Refusal("Only a single roll of dice can be opposed.", span=span)
        if attempt.roll.target or attempt.opposes:
            fix = Fix("Leave the opponent out", *span, "")
            raise Refusal("A roll has one target or one opponent, and this has more.", span=span, fixes=[fix])
        if not clause[1]:
            raise Refusal("Say who opposes the roll, as in “opposed by Goblin”.", span=span)
        name = " ".join(token[slice(*clause.span(1))].split())
        other = names.character(name, clause.span(1), context, "A character cannot oppose their own roll.")
        note = token[clause.start(2) :].strip() if clause[2] else ""
        return replace(attempt, opposes=other, label=", ".join(filter(None, (attempt.label, note))) or None)

    def _accepted(self, attempt: Attempt, ending: str, context: Context) -> Iterator[Toggle]:
        for toggle in attempt.switches():
            if self.accepts(toggle.token + ending, context):
                yield replace(toggle, token=toggle.token + ending)

    def opponents(self, token: str, names: Sequence[str], context: Context) -> Iterator[Toggle]:
        """Toggles that set a roll against one of these characters, or no longer."""
        clause = OPPOSED.search(fold(token))
        bare = token[: clause.start()] if clause else token
        for name in names:
            on = clause is not None and clause[1] == fold(name)
            if self.accepts(changed := bare if on else f"{bare} opposed by {name}", context):
                yield Toggle(name, on, changed, "Against")

    def answers(self, asked: str, token: str, context: Context) -> bool:
        """Whether `token` is the called token but for what toggles can change. A refused `token` raises."""
        given = self.interpret(token, context)
        try:
            wanted = self.interpret(asked, context)
        except Refusal:
            return False
        one, other = ([(each.essence(), each.opposes and each.opposes.id) for each in side] for side in (given, wanted))
        return one == other

    def buttons(self, context: Context) -> tuple[Button, ...]:
        return ()

    def calls(self, options: Options, sheets: Sequence[Sheet]) -> tuple[Button, ...]:
        """What a GM can ask of a party with these sheets. The form starts at the first favourite."""
        return ()

    # Targets and clues

    def outcomes(self, options: Options) -> targets.Outcomes:
        """The outcomes that can stand for a target."""
        return {}

    def check_target(self, bar: str, context: Context) -> str:
        return targets.read(bar, self.outcomes(context.options), ">=")[0]

    def passes(self, total: int, bar: str, context: Context) -> bool:
        _, sign, number = targets.read(bar, self.outcomes(context.options), self.direction(context.options) or ">=")
        return total >= number if sign == ">=" else total <= number

    def split_clue(self, clue: str, options: Options | None = None) -> tuple[str, str]:
        found = targets.split(clue, self.outcomes(options or {}))
        if not found:
            example = next(iter(self.outcomes(options or {})), "vs 15")
            raise Refusal(f"Say what the roll must reach, as in “{clue.strip()} {example}”.", span=(0, len(clue)))
        return found

    def with_target(self, token: str, target: str, context: Context = NOBODY) -> str:
        """The token with an open target. Given a context, it is also placed before a label that follows a name."""
        token, clause = token.strip(), f" vs {re.sub(r'(?i)^vs[. ] *', '', target.strip())}"
        last = len(NOTE.split(token)[0].rstrip())
        for at in (last, *reversed(plain.breaks(token))):
            try:
                found = self.interpret(token[:at] + clause + token[at:], context)
            except Refusal:
                continue
            if all(each.roll and each.roll.target for each in found):
                return token[:at] + clause + token[at:]
        return token[:last] + clause + token[last:]

    # Fights

    def initiative(self, context: Context) -> str:
        return "Initiative: 1d20"

    def actions_per_turn(self, sheet: Sheet) -> int | None:
        return None

    def standing_defence(self, context: Context, is_npc: bool) -> str | None:
        return None

    def defences(self, context: Context) -> tuple[Button, ...]:
        return self.buttons(context)

    def contest(self, attack: int, defence: int, options: Options | None = None) -> Contest:
        lead = defence - attack if self.direction(options or {}) == "<=" else attack - defence
        if lead > 0:
            return Contest(True, f"Wins by {lead}")
        return Contest(False, f"Loses by {-lead}" if lead else "Tie: the defence holds")
