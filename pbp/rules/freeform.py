"""Any dice game: a sheet of named numbers, named rolls and counters."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pbp import dice
from pbp.errors import Fix, Refusal
from pbp.rules import targets
from pbp.rules.fields import Choice, Field, Flag, Number, Text
from pbp.rules.groups import NAME, Gauge, Rows, Step, Table
from pbp.rules.names import Words, among, check_name, key
from pbp.rules.shapes import Actor, Attempt, Band, Button, Context, Counter, Options, Sheet
from pbp.rules.system import LAST_STEP, System

FAVOURITES = 6
TONES = {"bad": "Bad", "mixed": "Mixed", "good": "Good", "great": "Great"}
DIRECTIONS = {
    "": "Show the target, and leave the verdict to the table",
    "over": "Roll over: the total must meet or beat it",
    "under": "Roll under: the total must not pass it",
}
SETTINGS = (
    Choice("direction", "When a roll says “vs 15”", choices=DIRECTIONS, spread=True),
    Text("die", "Dice for a check", "What a tap on one of a sheet’s numbers rolls.", default="1d20"),
    Rows(
        "bands",
        "Outcome bands",
        "Names for the totals of certain dice, whatever is added to them. For example 2d6: up to 6 Miss, up to 9 "
        "Weak hit, and Strong hit with “up to” left empty.",
        fields=(
            Text("dice", "Dice", required=True),
            Number("up_to", "Up to", default=None),
            NAME,
            Choice("tone", "Colour", choices=TONES, default="mixed"),
        ),
        most=60,
        unique=False,
    ),
)
COUNTER = Gauge("", "A counter", fields=(*Gauge.fields, Flag("kept", "A rest leaves it alone")))
ROLL = Text("value", "Roll", limit=dice.MAX_TOKEN_LENGTH, required=True)
STEPS = (
    Step(
        "numbers",
        "Numbers",
        "Whatever you add to dice or roll against, such as STR 3 or Spot Hidden 45. Each becomes a button.",
        (Table("numbers", "Numbers", fields=(NAME, Number("value", "Number", required=True)), most=200),),
    ),
    Step(
        "rolls",
        "Rolls",
        "The rolls that you make often. They can use your numbers: longsword might be 1d20+STR+2.",
        (
            Table("rolls", "Rolls", fields=(NAME, ROLL), most=200),
            Text("standing_defence", "Standing defence", "A roll that answers an opposed roll at once.", limit=200),
        ),
    ),
    Step(
        "counters",
        "Counters",
        "Things that go down and up in play, such as hit points or arrows.",
        (Table("counters", "Counters", fields=(NAME, *COUNTER.fields), gauge=COUNTER, most=50),),
    ),
    LAST_STEP,
)


def _thrown(expression: str) -> str:
    """A canonical form without the numbers that are added to it."""
    terms = re.findall(r"[+-]?[^+-]+", expression)
    return "".join(term for term in terms if not term.lstrip("+-").isdigit()).lstrip("+")


def _one_roll(token: str, path: str) -> str:
    try:
        roll, *more = dice.parse(token)
    except Refusal as refusal:
        raise Refusal(refusal.message, field=path) from None
    if more or roll.label or roll.target or _thrown(roll.expression) != roll.expression:
        raise Refusal("Write only the dice, such as 2d6.", field=path)
    return roll.expression


def _ladder(rows: list[dict[str, Any]]) -> tuple[Band, ...]:
    lows = [None, *(row["up_to"] + 1 for row in rows[:-1])]
    return tuple(
        Band(low, row["up_to"], row["name"], row["name"], row["tone"]) for low, row in zip(lows, rows, strict=False)
    )


def _ladders(options: Options) -> dict[str, list[dict[str, Any]]]:
    ladders: dict[str, list[dict[str, Any]]] = {}
    for row in sorted(options.get("bands", ()), key=lambda row: (row["up_to"] is None, row["up_to"])):
        ladders.setdefault(row["dice"], []).append(row)
    return ladders


class Freeform(System):
    def settings(self) -> Sequence[Field]:
        return SETTINGS

    def check_options(self, options: Options) -> Options:
        options = super().check_options(options)
        options["die"], rows = _one_roll(options["die"], "die"), options["bands"]
        for place, row in enumerate(rows):
            row["dice"] = _one_roll(row["dice"], f"bands.{place}.dice")
            if any((each["dice"], each["up_to"]) == (row["dice"], row["up_to"]) for each in rows[:place]):
                raise Refusal(f"Two bands of {row['dice']} end at the same total.", field=f"bands.{place}.up_to")
        for thrown, ladder in _ladders(options).items():
            if ladder[-1]["up_to"] is not None:
                message = f"Leave this empty for the highest band of {thrown}, so that every total has a name."
                raise Refusal(message, field=f"bands.{rows.index(ladder[-1])}.up_to")
        return options

    def steps(self, sheet: Sheet, name: str, options: Options) -> tuple[Step, ...]:
        return STEPS

    def check_sheet(self, sheet: Sheet, name: str, options: Options, before: Sheet | None = None) -> Sheet:
        sheet = super().check_sheet(sheet, name, options, before)
        seen: set[str] = set()
        for part in ("numbers", "rolls", "counters"):
            for place, entry in enumerate(sheet[part]):
                check_name(entry, f"{part}.{place}.name", [entry] if key(entry) in seen else ())
                seen.add(key(entry))
        tokens = {f"rolls.{place}.value": entry for place, entry in enumerate(sheet["rolls"])}
        known = self.names(sheet)
        for path, token in {**tokens, "standing_defence": sheet["standing_defence"]}.items():
            try:
                rolls = dice.parse(token, known) if token else ()
            except Refusal as refusal:
                advice = f" Try {refusal.fixes[0].label}." if refusal.fixes else ""
                raise Refusal(refusal.message + advice, field=path) from None
            if path == "standing_defence" and len(rolls) > 1:
                raise Refusal("A standing defence is a single roll.", field=path)
        return sheet

    def counters(self, sheet: Sheet) -> tuple[Counter, ...]:
        return tuple(Counter(name, each["current"], each["max"]) for name, each in sheet.get("counters", {}).items())

    def with_counter(self, sheet: Sheet, counter: str, current: int) -> Sheet:
        return {**sheet, "counters": super().with_counter(sheet["counters"], counter, current)}

    def rested(self, sheet: Sheet) -> Sheet:
        for name, counter in sheet.get("counters", {}).items():
            sheet = sheet if counter.get("kept") else self.with_counter(sheet, name, counter["max"])
        return sheet

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        counters = {name: each["current"] for name, each in sheet.get("counters", {}).items()}
        return {**counters, **sheet.get("numbers", {}), **sheet.get("rolls", {})}

    def direction(self, options: Options) -> str | None:
        return {"over": ">=", "under": "<="}.get(options.get("direction", ""))

    def bands(self, roll: dice.Roll, options: Options) -> tuple[Band, ...]:
        if roll.target or not options.get("bands"):
            return ()
        rows = _ladders(options).get(_thrown(roll.expression))
        return _ladder(rows) if rows else ()

    def outcomes(self, options: Options) -> targets.Outcomes:
        found, rank = {}, list(TONES).index
        for ladder in map(_ladder, _ladders(options).values()):
            low_is_good = rank(ladder[0].tone) > rank(ladder[-1].tone)
            for band in ladder:
                if (edge := band.high if low_is_good else band.low) is not None:
                    found[band.name] = ("<=" if low_is_good else ">=", edge)
        return found

    def check(self, number: str, options: Options) -> str:
        """The token for a check with one of the sheet's numbers."""
        return f"{number}: {options.get('die', '1d20')}{' vs <=' if self.direction(options) == '<=' else '+'}{number}"

    def attempt(self, token: str, context: Context) -> Attempt | None:
        words, sheet = Words(token), context.actor.sheet
        name = words.name(self.names(sheet))
        if name in sheet.get("numbers", {}) and re.match(r" *(?:$|(?:vs|adv|dis|dc)\b)", words.text[words.at :]):
            check = self.check(str(name), context.options)
            message = f"{name} is a number on the sheet, and a roll needs dice."
            raise Refusal(message, span=(0, words.at), fixes=[Fix(check, 0, words.at, check)])
        return None

    def buttons(self, context: Context) -> tuple[Button, ...]:
        sheet = context.actor.sheet
        found = [Button(name, name, "Rolls") for name in sheet.get("rolls", {})]
        found += [Button(name, self.check(name, context.options), "Numbers") for name in sheet.get("numbers", {})]
        return tuple(replace(button, favourite=place < FAVOURITES) for place, button in enumerate(found))

    def calls(self, options: Options, sheets: Sequence[Sheet]) -> tuple[Button, ...]:
        buttons = (each for sheet in sheets for each in self.buttons(Context(Actor(None, "", sheet), options)))
        die = options.get("die", "1d20")
        return Button(die, die, "Dice", True), *{key(each.token): each for each in buttons}.values()

    def is_one_roll(self, token: str, context: Context) -> bool:
        """A named roll that counts its dice by a counter is refused once that is empty."""
        return self.accepts(token, context) and len(self.interpret(token, context)) == 1

    def initiative(self, context: Context) -> str:
        sheet = context.actor.sheet
        for word in ("initiative", "init"):
            if (name := among(word, sheet.get("rolls", ()))) and self.is_one_roll(name, context):
                return name
            if name := among(word, sheet.get("numbers", ())):
                return f"Initiative: {context.options.get('die', '1d20')}+{name}"
        return f"Initiative: {context.options.get('die', '1d20')}"

    def standing_defence(self, context: Context, is_npc: bool) -> str | None:
        return context.actor.sheet.get("standing_defence") or None

    def defences(self, context: Context) -> tuple[Button, ...]:
        die = context.options.get("die", "1d20")
        single = (each for each in self.buttons(context) if self.is_one_roll(each.token, context))
        return (*single, Button(die, die, "Dice", True))


SYSTEM = Freeform(
    "Freeform",
    "Narrator",
    pitch="Any dice game, from D&D to Fate. Sheets hold your own numbers, rolls and counters.",
    rest="A rest refills counters.",
)
