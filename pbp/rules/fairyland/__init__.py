"""Fairyland, from the Fairyland wiki at vrt.co.za: a power die and a vital against a difficulty, with will to spend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pbp.dice.characters import fold
from pbp.errors import Refusal
from pbp.rules.fairyland import essays
from pbp.rules.fairyland import sheet as sheets
from pbp.rules.fairyland.plans import RESERVED
from pbp.rules.fields import Field
from pbp.rules.groups import Step
from pbp.rules.names import check_name
from pbp.rules.shapes import Attempt, Button, Contest, Context, Counter, Options, Sheet, Toggle
from pbp.rules.system import OPPOSED, System

SINEW_FOR_A_THIRD_ACTION = 6


def _essays(sheet: Sheet, options: Options) -> tuple[Button, ...]:
    return (
        *(Button(name.title(), f"essay {name}", "Essays", True) for name in sheets.vitals(sheet, options)),
        Button("Agility", "agility", "Body"),
        *(Button(f"Body ({name.title()})", f"body {name}", "Body") for name in essays.USES["body"]),
        *(
            Button(f"Combat ({name.title()})", f"combat {name}", "Combat", name == "muscle")
            for name in ("muscle", "sinew")
        ),
    )


def _check_name(name: str, path: str, taken: list[str]) -> None:
    check_name(name, path, taken)
    if not name[0].isalpha():
        raise Refusal(f"“{name}” must start with a letter, or a roll would read it as a number.", field=path)
    taken.append(name)


class Fairyland(System):
    def settings(self) -> Sequence[Field]:
        return sheets.SETTINGS

    def check_options(self, options: Options) -> Options:
        options, taken = super().check_options(options), [*RESERVED, *sheets.VITALS, "ask"]
        for name in options["vitals"]:
            _check_name(name, "vitals", taken)
        return options

    def steps(self, sheet: Sheet, name: str, options: Options) -> tuple[Step, ...]:
        return sheets.steps(sheet, name, options)

    def check_sheet(self, sheet: Sheet, name: str, options: Options, before: Sheet | None = None) -> Sheet:
        checked = super().check_sheet(sheet, name, options, before)
        if sheet.get("health") in (None, {}, {"current": None, "max": None}):
            checked["health"] = dict.fromkeys(("max", "current"), sheets.suggested_health(checked, name))
        # A vital that the GM adds later does not outlaw a spell of the same name.
        taken = [*RESERVED, *(vital for vital in checked["vitals"] if not before or vital in sheets.VITALS)]
        for part in ("spells", "feats"):
            for place, row in enumerate(checked[part]):
                _check_name(row["name"], f"{part}.{place}.name", taken)
        return checked

    def followed(self, before: Sheet, after: Sheet, name: str) -> Sheet:
        health, was = after["health"], sheets.suggested_health(before, name)
        if health != before.get("health") or health["max"] != was:
            return after
        now = sheets.suggested_health(after, name)
        return {
            **after,
            "health": {"max": now, "current": now if health["current"] == was else min(now, health["current"])},
        }

    def facts(self, sheet: Sheet, name: str, options: Options) -> dict[str, object]:
        dice = {"size_die": sheets.size_die(sheet), "power_die": sheets.power_die(sheet, options)}
        return {"vitals": sheets.vitals(sheet, options), **dice}

    def summary(self, sheet: Sheet) -> str:
        return " · ".join(filter(None, (sheet.get("size"), super().summary(sheet), self.condition(sheet))))

    def counters(self, sheet: Sheet) -> tuple[Counter, ...]:
        return tuple(
            Counter(name, sheet[name]["current"], sheet[name]["max"]) for name in ("health", "mana") if name in sheet
        )

    def rested(self, sheet: Sheet) -> Sheet:
        return self.with_counter(sheet, "mana", sheet["mana"]["max"]) if "mana" in sheet else sheet

    def condition(self, sheet: Sheet) -> str | None:
        return "unconscious" if essays.unconscious(sheet) else None

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        return {name.title(): value for name, value in sheet.get("vitals", {}).items()}

    def attempt(self, token: str, context: Context) -> Attempt | None:
        return essays.attempt(token, context)

    def opponents(self, token: str, names: Sequence[str], context: Context) -> Iterator[Toggle]:
        if not OPPOSED.search(fold(token)):
            yield from essays.difficulties(token, context)
        yield from super().opponents(token, names, context)

    def buttons(self, context: Context) -> tuple[Button, ...]:
        sheet = context.actor.sheet
        speed = sheet.get("speed", sheets.SPEED)
        return (
            *_essays(sheet, context.options),
            Button(f"Move {speed}", f"move {speed}", "Turn", True),
            Button("Act", "action", "Turn"),
            Button("Initiative", "initiative", "Turn"),
        )

    def calls(self, options: Options, sheets: Sequence[Sheet]) -> tuple[Button, ...]:
        # A bare vital is an essay too, and reads better in “Roll Muscle”.
        return tuple(replace(each, token=each.token.removeprefix("essay ")) for each in _essays({}, options))

    def initiative(self, context: Context) -> str:
        return "initiative"

    def actions_per_turn(self, sheet: Sheet) -> int | None:
        return 3 if sheet.get("vitals", {}).get("sinew", 0) >= SINEW_FOR_A_THIRD_ACTION else 2

    def standing_defence(self, context: Context, is_npc: bool) -> str | None:
        sheet = context.actor.sheet
        vital = sheet.get("standing_defence")
        if not vital and is_npc:
            vital = max(("sinew", "muscle"), key=sheets.vitals(sheet, context.options).__getitem__)
        return f"defend {vital}" if vital and vital != "ask" else None

    def defences(self, context: Context) -> tuple[Button, ...]:
        vitals = sheets.vitals(context.actor.sheet, context.options)
        return tuple(Button(name.title(), f"defend {name}", "Defend", name in ("muscle", "sinew")) for name in vitals)

    def contest(self, attack: int, defence: int, options: Options | None = None) -> Contest:
        lead = attack - defence
        return Contest(True, f"Hit for {lead}", lead, "health") if lead > 0 else Contest(False, "No hit")


SYSTEM = Fairyland(
    "Fairyland",
    "Master of Ceremonies",
    pitch="One die and a vital against a difficulty, with will to spend and sizes from gnat to titan.",
    rest="A rest refills mana.",
)
