"""From a token to a pool of dice."""

from collections.abc import Iterator
from dataclasses import replace

from pbp import dice
from pbp.errors import Refusal
from pbp.rules.awry import outcomes
from pbp.rules.awry.claims import Claim, ClaimReader, enhancements
from pbp.rules.awry.sheet import Capability, capabilities, carries, numbers
from pbp.rules.names import Words, among, either
from pbp.rules.shapes import Actor, Attempt, Context, Part, Toggle

NO_DICE = "That leaves no dice, so it will be recorded as a Failure. Preparation or help would add one."


def attempt(token: str, context: Context) -> Attempt | None:
    words, actor = Words(token), context.actor
    known = capabilities(actor.sheet, context.options)
    name = words.name(known)
    if not name:
        if not words.text.strip()[:1].isalpha():
            return None
        offered = [name for name in known if not name.endswith("defence")]
        raise words.unknown(
            "“{}” is not a skill, nor an ability on this character’s sheet.", offered, *words.heading_last(known)
        )
    tried, span = known[name], (0, words.at)
    if actor.id is None:
        raise Refusal(f"{tried.name} is rolled from a sheet. Post as a character, or write plain dice.", span=span)
    reader = ClaimReader(words, words.typed(*span), context)
    claim = reader.read()
    for helper, place in zip(claim.helpers, reader.helper_spans, strict=True):
        if not _able(helper, tried):
            raise Refusal(f"{helper.name} does not have {tried.name}, so cannot help with it.", span=place)
    needs = [(tried.name, tried.requires)] if tried.kind != "defense" else []
    for what, item in needs + [(each, known[each].requires) for each in claim.using if each in known]:
        if item and not carries(actor.sheet, item):
            raise Refusal(f"{what} needs “{item}”, which is not in {actor.name}’s equipment.", span=span)
    return _pool(claim, tried, context)


def _able(helper: Actor, tried: Capability) -> bool:
    abilities = (row["name"] for row in helper.sheet.get("abilities", ()))
    return tried.kind != "ability" or bool(among(tried.name, abilities))


def _pool(claim: Claim, tried: Capability, context: Context) -> Attempt:
    sheet, warnings = context.actor.sheet, []
    limited = bool(tried.requires) and not carries(sheet, tried.requires)
    parts = [Part("Effort", "+1", "rules")]
    if tried.trained and claim.untrained is not None:
        parts.append(Part("Untrained", "+0", "typed", claim.untrained))
    elif limited:
        parts.append(Part("Untrained", "+0", "sheet", f"without {tried.requires}"))
        warnings.append(f"“{tried.requires}” is not in the equipment, so this defense has no training die.")
    elif tried.trained:
        parts.append(Part("Trained", "+1", "sheet"))
    if claim.prepared is not None:
        parts.append(Part("Prepared", "+1", "typed", claim.prepared))
    if claim.helpers:
        parts.append(Part("Help", "+1", "typed", either((each.name for each in claim.helpers), "and")))
    if claim.penalty is not None:
        parts.append(Part("Penalty", "-1", "typed", claim.penalty))
    size = sum(int(part.value) for part in parts)
    if not size and context.options.get("floor"):
        size = 1
        parts.append(Part("At least one die", "+1", "rules"))
    parts += [Part("Using", "+0", "sheet", name) for name in claim.using]

    number = numbers(sheet)[tried.number]
    expression = {0: "0", 1: f"(1d6<={number - 1})"}.get(size, f"{size}d6<={number - 1}")
    thrown = {0: "no dice", 1: "1 die"}.get(size, f"{size} dice")
    label = f"{tried.name}, {claim.note}" if claim.note else tried.name
    target = dice.Target(claim.needs, ">=", f"needs {claim.needs}") if claim.needs else None
    return Attempt(
        replace(dice.parse_canonical(expression), label=label, target=target),
        label,
        f"{thrown} under {tried.number} {number}",
        tuple(parts),
        outcomes.MAGICAL if tried.magic else outcomes.MUNDANE,
        helpers=claim.helpers,
        warnings=(*warnings, *([] if size else [NO_DICE])),
        switches=lambda: _toggles(claim, tried, limited, context),
        essence=lambda: (tried.name, claim.needs),
    )


def _toggles(claim: Claim, tried: Capability, limited: bool, context: Context) -> Iterator[Toggle]:
    def flipped(reason: str | None) -> str | None:
        return "" if reason is None else None

    yield Toggle("Prepared", claim.prepared is not None, replace(claim, prepared=flipped(claim.prepared)).token())
    yield Toggle("Penalty", claim.penalty is not None, replace(claim, penalty=flipped(claim.penalty)).token())
    party = {each.id: each for each in context.others() if not each.npc and each.id != context.actor.id}
    for other in (party | {each.id: each for each in claim.helpers}).values():
        rest = tuple(each for each in claim.helpers if each.id != other.id)
        on = len(rest) < len(claim.helpers)
        yield Toggle(other.name, on, replace(claim, helpers=rest if on else (*rest, other)).token(), "Help")
    for name in dict.fromkeys((*enhancements(context.actor.sheet), *claim.using)):
        if name != tried.name:
            using = tuple(each for each in claim.using if each != name) if name in claim.using else (*claim.using, name)
            yield Toggle(name, name in claim.using, replace(claim, using=using).token(), "Using")
    if tried.trained and not limited:
        token = replace(claim, untrained=flipped(claim.untrained)).token()
        yield Toggle("Untrained", claim.untrained is not None, token)
