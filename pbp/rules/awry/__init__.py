"""Magic Goes Awry, by Fay Onyx: a small pool of d6, each a success when it falls below body or mind."""

from collections.abc import Sequence
from dataclasses import replace

from pbp.errors import Refusal
from pbp.rules import targets
from pbp.rules.awry import outcomes, pool
from pbp.rules.awry import sheet as sheets
from pbp.rules.datatypes import Actor, Attempt, Button, Context, Options, Sheet
from pbp.rules.fields import Field
from pbp.rules.names import check_name, find_name, key
from pbp.rules.nested_fields import Step
from pbp.rules.system import System

GROUPS = ("Abilities", "Trained skills", "Body skills", "Mind skills", "Defenses")
FAVOURITE_GROUPS = GROUPS[:2]


def _button(capability: sheets.Capability) -> Button:
    if capability.kind == "ability":
        group = "Abilities"
    elif capability.kind == "defense":
        group = "Defenses"
    elif capability.trained:
        group = "Trained skills"
    else:
        group = f"{capability.number.title()} skills"
    return Button(capability.name, capability.name.lower(), group, favourite=group in FAVOURITE_GROUPS)


def _skill_names(options: Options) -> list[str]:
    return [name for names in sheets.skills(options).values() for name in names]


class MagicGoesAwry(System):
    """The rules of Magic Goes Awry: skills, abilities and defenses, each rolled as a pool."""

    def settings(self) -> Sequence[Field]:
        """The one-die minimum, the campaign's skills, and the abilities of each class."""
        return sheets.SETTINGS

    def check_options(self, options: Options) -> Options:
        """Also check that the names of skills and abilities can stand in a roll, and do not clash."""
        options = super().check_options(options)
        taken = list(sheets.DEFENSE_NAMES)
        for number, names in sheets.skills(options).items():
            for name in names:
                check_name(name, f"{number}_skills", taken)
                taken.append(name)
        for index, row in enumerate(options["abilities"]):
            same = [each["name"] for each in options["abilities"][:index] if key(each["class"]) == key(row["class"])]
            check_name(row["name"], f"abilities.{index}.name", taken + same)
        return options

    def steps(self, sheet: Sheet, name: str, options: Options) -> tuple[Step, ...]:
        """The form for a sheet, whose skills and abilities come from the campaign's lists."""
        return sheets.steps(sheet, options)

    def check_sheet(self, sheet: Sheet, name: str, options: Options, before: Sheet | None = None) -> Sheet:
        """Also check the names of new abilities, and that items are required only for known skills."""
        # The class that is being saved decides which abilities are on offer.
        before = {**(before or {}), "class": sheets.CLASS.check(sheet.get("class"), "class")}
        sheet = super().check_sheet(sheet, name, options, before)
        skills = _skill_names(options)
        had = [row["name"] for row in before.get("abilities", ())]
        for index, row in enumerate(sheet["abilities"]):
            if row["name"] not in had:
                check_name(row["name"], f"abilities.{index}.name", skills + sheets.DEFENSE_NAMES)
        for index, skill in enumerate(sheet["requires"]):
            if not find_name(skill, [*skills, *before.get("requires", ())]):
                raise Refusal(f"“{skill}” is not one of this campaign’s skills.", field=f"requires.{index}.name")
        return sheet

    def facts(self, sheet: Sheet, name: str, options: Options) -> dict[str, object]:
        """Body and mind, all that the character can roll, and which of that lacks its item."""
        known = list(dict.fromkeys(sheets.capabilities(sheet, options).values()))
        lacking = [each.name for each in known if each.requires and not sheets.carries(sheet, each.requires)]
        return {"numbers": sheets.numbers(sheet), "capabilities": known, "lacking": lacking}

    def summary(self, sheet: Sheet) -> str:
        """The species and class, then body and mind."""
        who = f"{sheet.get('species', '')} {sheet.get('class', '')}".strip().lower()
        return " · ".join(filter(None, (who, *(f"{name} {value}" for name, value in sheets.numbers(sheet).items()))))

    def names(self, sheet: Sheet) -> dict[str, int | str]:
        """Body and mind."""
        return dict(sheets.numbers(sheet)) if sheet else {}

    def attempt(self, token: str, context: Context) -> Attempt | None:
        """Read a skill, an ability or a defense as a pool of dice."""
        return pool.attempt(token, context)

    def buttons(self, context: Context) -> tuple[Button, ...]:
        """A button for everything that the character can roll."""
        known = dict.fromkeys(sheets.capabilities(context.actor.sheet, context.options).values())
        return tuple(sorted(map(_button, known), key=lambda each: GROUPS.index(each.group)))

    def calls(self, options: Options, sheets: Sequence[Sheet]) -> tuple[Button, ...]:
        """Every skill and defense, and the party's abilities. Awareness is the favourite."""
        found: dict[str, Button] = {}
        for sheet in ({}, *sheets):
            for each in self.buttons(Context(Actor(None, "", sheet), options)):
                found.setdefault(each.token, replace(each, favourite=each.token == "awareness"))
        return tuple(found.values())

    def outcomes(self, options: Options) -> targets.Outcomes:
        """Partial, full and outstanding success."""
        return outcomes.TARGETS

    def standing_defence(self, context: Context, is_npc: bool) -> str | None:
        """The defense that the sheet chose. A side character's is physical by default."""
        kind = context.actor.sheet.get("standing_defence")
        if not kind and is_npc:
            kind = "physical"
        return f"{kind} defense" if kind in sheets.DEFENSES else None

    def defences(self, context: Context) -> tuple[Button, ...]:
        """All that the character can roll now, defenses first."""
        usable = (each for each in self.buttons(context) if self.accepts(each.token, context))
        found = (replace(each, favourite=each.group == "Defenses") for each in usable)
        return tuple(sorted(found, key=lambda each: not each.favourite))


SYSTEM = MagicGoesAwry(
    "Magic Goes Awry",
    "Game manager",
    "side character",
    "Fay Onyx’s light fantasy game: a few six-sided dice, partial successes, and spells with minds of their own.",
)
