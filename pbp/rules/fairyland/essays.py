"""From a token to an essay, or to a sure thing that needs no die."""

from collections.abc import Iterator
from dataclasses import replace

from pbp import dice
from pbp.errors import Fix, Refusal
from pbp.rules.fairyland import sheet as sheets
from pbp.rules.fairyland.plans import Plan, PlanReader
from pbp.rules.names import either
from pbp.rules.shapes import Attempt, Context, Part, Sheet, Toggle

# The vitals that a kind of essay can use. The first stands when none is named.
USES = {"agility": ("sinew",), "move": ("sinew",), "body": ("muscle", "guts", "size")}
FREE = ("defend", "initiative")


def unconscious(sheet: Sheet) -> bool:
    return "health" in sheet and sheet["health"]["current"] <= 0


def attempt(token: str, context: Context) -> Attempt | None:
    reader, actor = PlanReader(token, context), context.actor
    plan = reader.read()
    if not plan:
        return None
    if actor.id is None:
        raise Refusal("This needs a sheet. Post as a character, or write plain dice.", span=(0, len(token)))
    if plan.kind == "move":
        _check_distance(plan, reader)
    sure = plan.kind in ("action", "move") and plan == Plan(plan.kind, distance=plan.distance, note=plan.note)
    found = _sure_thing(plan) if sure else _essay(plan, reader)
    return replace(found, warnings=(f"{actor.name} is unconscious.",)) if unconscious(actor.sheet) else found


def _check_distance(plan: Plan, reader: PlanReader) -> None:
    actor = reader.context.actor
    speed = actor.sheet.get("speed", sheets.SPEED)
    if plan.distance is None:
        span = reader.span("kind")
        raise Refusal("Say how far to move.", span=span, fixes=[Fix(f"move {speed}", *span, f"move {speed}")])
    if plan.distance > speed:
        span = reader.span("distance")
        message = f"{actor.name} has Speed {speed}, so one move covers no more than that. Going on takes another."
        raise Refusal(message, span=span, fixes=[Fix(f"Move {speed}", *span, str(speed))])


def _sure_thing(plan: Plan) -> Attempt:
    moved = "" if plan.distance is None else f"{plan.distance} unit{'s' * (plan.distance != 1)}"
    summary = ", ".join(filter(None, (moved, plan.note)))
    return Attempt(None, plan.kind.title(), summary, actions=1, essence=lambda: plan)


def _vitals(plan: Plan, reader: PlanReader) -> tuple[str, ...]:
    span = reader.span("vital")
    if plan.kind == "initiative":
        if plan.vital:
            raise Refusal("Initiative always adds Wisdom and Sinew.", span=span, fixes=[Fix("Leave it out", *span, "")])
        return "wisdom", "sinew"
    allowed = USES.get(plan.kind) or tuple(vital for vital in reader.vitals if vital != "size")
    if not plan.vital and plan.kind not in USES:
        start, end = reader.span("kind")
        fixes = [Fix(each.title(), start, end, f"{plan.kind} {each}" + " " * (not end)) for each in allowed]
        raise Refusal(f"Say which vital this uses: {either(allowed)}.", span=span, fixes=fixes)
    if plan.vital and plan.vital not in allowed:
        fixes = [Fix(each.title(), *span, each) for each in allowed]
        raise Refusal(f"This kind of essay uses {either(allowed)}.", span=span, fixes=fixes)
    return (plan.vital or allowed[0],)


def _mana(plan: Plan, reader: PlanReader, will: int) -> int:
    actor, span = reader.context.actor, reader.span("amount of will")
    left = actor.sheet.get("mana", {}).get("current", 0)
    costs = sum(reader.knacks[name].get("cost", 0) for name in plan.knacks)
    most = max(0, min(will, left - costs))
    fixes = [Fix(f"Spend {most or 'no'} will", *span, f"will {most}" if most else "")] if costs <= left else []
    if plan.will > max(0, will):
        message = f"{actor.name} has Will {will}, so cannot put {plan.will} will into one roll."
        raise Refusal(message, span=span, fixes=fixes)
    if costs + plan.will > left:
        raise Refusal(f"That costs {costs + plan.will} mana, and {actor.name} has {left}.", span=span, fixes=fixes)
    return int(costs + plan.will)


def _essay(plan: Plan, reader: PlanReader) -> Attempt:
    sheet, options = reader.context.actor.sheet, reader.context.options
    aimed = plan.difficulty is not None or plan.opponent
    if plan.kind in FREE and aimed:
        span = reader.span("difficulty or opponent")
        message = f"“{plan.kind}” takes no difficulty or opponent."
        raise Refusal(message, span=span, fixes=[Fix("Leave it out", *span, "")])
    if plan.kind == "move" and not aimed:
        raise Refusal("A move is rolled only when it is hard. Add its difficulty, as in “vs 6”.", span=reader.span(""))
    values, used = sheets.vitals(sheet, options), _vitals(plan, reader)
    mana, by_size = _mana(plan, reader, values["will"]), used == ("size",)
    die = sheets.size_die(sheet) if by_size else sheets.power_die(sheet, options)
    addends = [Part(vital.title(), f"{values[vital]:+}", "sheet") for vital in used if not by_size]
    addends += [Part("Modifier", f"{amount:+}", "typed", why) for amount, why in plan.modifiers]
    for name in plan.knacks:
        modifier, cost = (reader.knacks[name].get(part, 0) for part in ("modifier", "cost"))
        addends.append(Part(name, f"{modifier:+}", "sheet", f"{cost} mana" if cost else ""))
    if plan.will:
        addends.append(Part("Will spent", f"{plan.will:+}", "typed", f"{plan.will} mana"))

    label = {"move": f"Move {plan.distance}", "agility": "Agility", "initiative": "Initiative"}.get(plan.kind)
    label = label or (used[0].title() if plan.kind == "essay" else f"{plan.kind.title()} ({used[0].title()})")
    label = f"{label}, {plan.note}" if plan.note else label
    target = None if plan.difficulty is None else dice.Target(plan.difficulty, ">=", f"vs {plan.difficulty}")
    roll = dice.parse_canonical(die + "".join(part.value for part in addends))
    spelt = (
        f"{part.value[0]} {part.value[1:]} {part.reason if part.name == 'Modifier' else part.name}" for part in addends
    )
    return Attempt(
        replace(roll, label=label, target=target),
        label,
        " ".join((die, *map(str.strip, spelt))),
        (Part("Size die" if by_size else "Power die", die, "sheet" if by_size else "rules"), *addends),
        shows_margin=bool(target),
        spends={"mana": mana} if mana else {},
        actions=int(plan.kind not in FREE),
        opposes=plan.opponent,
        switches=lambda: _toggles(plan, reader.context),
        essence=lambda: (plan.kind, used, plan.distance, plan.difficulty),
    )


def _toggles(plan: Plan, context: Context) -> Iterator[Toggle]:
    for step in (1, -1):
        if plan.will + step >= 0:
            yield Toggle(f"Will {step:+}", False, replace(plan, will=plan.will + step).token(), "Will")
    explained = tuple(each for each in plan.modifiers if each[1])
    for step in (1, -1):
        rest = step + sum(amount for amount, why in plan.modifiers if not why)
        modifiers = (*explained, (rest, "")) if rest else explained
        yield Toggle(f"{step:+}", False, replace(plan, modifiers=modifiers).token(), "Modifier")
    for place, (amount, why) in enumerate(plan.modifiers):
        if why:
            without = plan.modifiers[:place] + plan.modifiers[place + 1 :]
            yield Toggle(f"{amount:+} {why}", True, replace(plan, modifiers=without).token(), "Modifier")
    for name, knack in sheets.knacks(context.actor.sheet).items():
        on = name in plan.knacks
        knacks = tuple(each for each in plan.knacks if each != name) if on else (*plan.knacks, name)
        yield Toggle(name, on, replace(plan, knacks=knacks).token(), knack["group"])


def difficulties(token: str, context: Context) -> Iterator[Toggle]:
    """A toggle for each difficulty that the roll could both reach and miss."""
    try:
        reader = PlanReader(token, context)
        plan = reader.read()
        if not plan or plan.opponent or plan.kind not in ("essay", "agility", "body"):
            return
        roll = _essay(plan, reader).roll
    except Refusal:
        # It holds plain dice.
        return
    assert roll
    totals = [total for total, _ in dice.odds(roll).distribution or ()][1:]
    for total in sorted({*totals, *([] if plan.difficulty is None else [plan.difficulty])}):
        on = total == plan.difficulty
        yield Toggle(f"vs {total}", on, replace(plan, difficulty=None if on else total).token(), "Against")
