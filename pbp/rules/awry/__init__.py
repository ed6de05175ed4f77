"""Magic Goes Awry, by Fay Onyx: a small pool of d6, each a success when it falls below body or mind."""

from collections.abc import Sequence
from dataclasses import replace

from pbp.errors import Refusal
from pbp.rules import targets
from pbp.rules.awry import outcomes, pool
from pbp.rules.awry import sheet as sheets
from pbp.rules.fields import Field
from pbp.rules.groups import Step
from pbp.rules.names import among, check_name, key
from pbp.rules.shapes import Actor, Attempt, Button, Context, Options, Sheet
from pbp.rules.system import System

GROUPS = ("Abilities", "Trained skills", "Body skills", "Mind skills", "Defenses")
OWN = GROUPS[:2]


def _button(tried: sheets.Capability) -> Button:
    skills = "Trained skills" if tried.trained else f"{tried.number.title()} skills"
    group = {"ability": "Abilities", "defense": "Defenses"}.get(tried.kind, skills)
    return Button(tried.name, tried.name.lower(), group, group in OWN)


def _listed(options: Options) -> list[str]:
    return [name for names in sheets.skills(options).values() for name in names]


class MagicGoesAwry(System):
    def settings(self) -> Sequence[Field]:
        return sheets.SETTINGS

    def check_options(self, options: Options) -> Options:
        options, taken = super().check_options(options), list(sheets.DEFENSE_NAMES)
        for number, names in sheets.skills(options).items():
            for name in names:
                check_name(name, f"{number}_skills", taken)
                taken.append(name)
        for place, row in enumerate(options["abilities"]):
            same = [each["name"] for each in options["abilities"][:place] if key(each["class"]) == key(row["class"])]
            check_name(row["name"], f"abilities.{place}.name", taken + same)
        return options

    def steps(self, sheet: Sheet, name: str, options: Options) -> tuple[Step, ...]:
        return sheets.steps(sheet, options)

    def check_sheet(self, sheet: Sheet, name: str, options: Options, before: Sheet | None = None) -> Sheet:
        # The class that is being saved decides which abilities are on offer.
        before = {**(before or {}), "class": sheets.CLASS.check(sheet.get("class"), "class")}
        sheet, skills = super().check_sheet(sheet, name, options, before), _listed(options)
        had = [row["name"] for row in before.get("abilities", ())]
        for place, row in enumerate(sheet["abilities"]):
            if row["name"] not in had:
                check_name(row["name"], f"abilities.{place}.name", skills + sheets.DEFENSE_NAMES)
        for place, skill in enumerate(sheet["requires"]):
            if not among(skill, [*skills, *before.get("requires", ())]):
                raise Refusal(f"“{skill}” is not one of this campaign’s skills.", field=f"requires.{place}.name")
        return sheet

    def facts(self, sheet: Sheet, name: str, options: Options) -> dict[str, object]:
        known = list(dict.fromkeys(sheets.capabilities(sheet, options).values()))
        lacking = [each.name for each in known if each.requires and not sheets.carries(sheet, each.requires)]
        return {"numbers": sheets.numbers(sheet), "capabilities": known, "lacking": lacking}

    def summary(self, sheet: Sheet) -> str:
        who = f"{sheet.get('species', '')} {sheet.get('class', '')}".strip().lower()
        return " · ".join(filter(None, (who, *(f"{name} {value}" for name, value in sheets.numbers(sheet).items()))))

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        return dict(sheets.numbers(sheet)) if sheet else {}

    def attempt(self, token: str, context: Context) -> Attempt | None:
        return pool.attempt(token, context)

    def buttons(self, context: Context) -> tuple[Button, ...]:
        known = dict.fromkeys(sheets.capabilities(context.actor.sheet, context.options).values())
        return tuple(sorted(map(_button, known), key=lambda each: GROUPS.index(each.group)))

    def calls(self, options: Options, sheets: Sequence[Sheet]) -> tuple[Button, ...]:
        found: dict[str, Button] = {}
        for sheet in ({}, *sheets):
            for each in self.buttons(Context(Actor(None, "", sheet), options)):
                found.setdefault(each.token, replace(each, favourite=each.token == "awareness"))
        return tuple(found.values())

    def outcomes(self, options: Options) -> targets.Outcomes:
        return outcomes.BARS

    def standing_defence(self, context: Context, is_npc: bool) -> str | None:
        kind = context.actor.sheet.get("standing_defence") or ("physical" if is_npc else None)
        return f"{kind} defense" if kind in sheets.DEFENSES else None

    def defences(self, context: Context) -> tuple[Button, ...]:
        usable = (each for each in self.buttons(context) if self.accepts(each.token, context))
        found = (replace(each, favourite=each.group == "Defenses") for each in usable)
        return tuple(sorted(found, key=lambda each: not each.favourite))


SYSTEM = MagicGoesAwry(
    "Magic Goes Awry",
    "Game manager",
    "side character",
    "Fay Onyx’s light fantasy game: a few six-sided dice, partial successes, and spells with minds of their own.",
)
