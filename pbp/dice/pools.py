"""The distribution of one dice term."""

from collections import defaultdict
from collections.abc import Callable

from pbp.dice.limits import MAX_EXTRA_DRAWS
from pbp.dice.spreads import (
    NEGLIGIBLE,
    Hand,
    Meter,
    Spread,
    TooDear,
    binomial,
    combined,
    mapped,
    mean,
    mixed,
    selected,
    selected_mean,
    trimmed,
)
from pbp.dice.tree import Dice, Exact

ADDS_DICE = ("!", "!p", "xo")


def term_spread(dice: Dice, meter: Meter) -> Spread:
    if dice.selects and dice.explosion in ADDS_DICE:
        return _kept_among_extra_dice(dice, meter)
    if dice.selects:
        return selected([_one_value(dice, meter)], {(dice.number,): 1.0}, dice.selects, _worth(dice), meter)
    total = one = _one_die(dice, meter)
    if not dice.explode:
        # Each die widens the total by its own width, so a hopeless sum is known before any of it is paid for.
        meter.afford(len(one) * (len(one) - 1) * dice.number * (dice.number - 1) / 2)
    for _ in range(dice.number - 1):
        total = combined(total, one, meter)
        if dice.explode:
            total = trimmed(total)
    return total


def term_mean(dice: Dice, meter: Meter) -> float | None:
    """The mean, if there is a shorter way to it than through the distribution."""
    if dice.plain:
        return 0.0 if dice.fate else dice.number * (dice.sides + 1) / 2
    if not dice.selects:
        return dice.number * mean(_one_die(dice, meter))
    if dice.explosion in ADDS_DICE:
        return None
    return selected_mean(_one_value(dice, meter), dice.number, dice.selects, _worth(dice), meter)


def _one_die(dice: Dice, meter: Meter) -> Spread:
    """What one die adds to a term that keeps them all, with any extra dice that it brings."""
    if dice.explosion in ADDS_DICE:
        return _chain(dice, _worth(dice), meter)
    spread = _one_value(dice, meter)
    return mapped(spread, dice.count.score, meter) if dice.count else spread


def _same(value: Exact) -> Exact:
    return value


def _worth(dice: Dice) -> Callable[[Exact], Exact]:
    return dice.count.score if dice.count else _same


def _one_value(dice: Dice, meter: Meter) -> Spread:
    """The value that one die puts in the pool, when it puts in only one."""
    if dice.explode:
        return _chain(dice, _same, meter)
    meter.spend(dice.sides * (1 if dice.plain else 5))
    if dice.rerolls:
        return _rerolled(dice, meter)
    if dice.clamp:
        return mixed((dice.clamp.apply(face), 1 / dice.sides) for face in dice.faces)
    return dict.fromkeys(dice.faces, 1 / dice.sides)


def _rerolled(dice: Dice, meter: Meter) -> Spread:
    always = {face for face in dice.faces if face in dice.rerolled_always}
    once = {face for face in dice.faces if face in dice.rerolled_once} - always
    again, again_once = len(always) / dice.sides, len(once) / dice.sides
    meter.spend(2 * MAX_EXTRA_DRAWS)

    # The chance that a draw is made at all, before and after the single reroll is spent.
    fresh, spent = 1.0, 0.0
    all_fresh = all_spent = 0.0
    for _ in range(MAX_EXTRA_DRAWS):
        all_fresh, all_spent = all_fresh + fresh, all_spent + spent
        fresh, spent = fresh * again, spent * again + fresh * again_once
    last_draw = fresh + spent

    def landing(face: int) -> float:
        return last_draw + (0 if face in always else all_spent if face in once else all_fresh + all_spent)

    return trimmed({face: landing(face) / dice.sides for face in dice.faces})


def _split(dice: Dice, worth: Callable[[Exact], Exact], meter: Meter, *, extra: bool) -> tuple[Spread, Spread]:
    """The worth of a first or an extra die: of its faces that explode, and of the rest."""
    meter.spend(dice.sides * 8)
    penalty = 1 if extra and dice.explosion == "!p" else 0
    going, ending = (
        mixed((worth(face - penalty), 1 / dice.sides) for face in dice.faces if (face in dice.exploding) == explodes)
        for explodes in (True, False)
    )
    return going, ending


def _chain(dice: Dice, worth: Callable[[Exact], Exact], meter: Meter) -> Spread:
    going, ended = _split(dice, worth, meter, extra=False)
    more, last = _split(dice, worth, meter, extra=True)
    endings = [ended]
    for _ in range(1 if dice.explosion == "xo" else MAX_EXTRA_DRAWS):
        if sum(going.values()) < NEGLIGIBLE:
            break
        endings.append(combined(going, last, meter))
        going = combined(going, more, meter)
    meter.spend(2 * sum(map(len, endings)))
    return trimmed(mixed(item for ending in (*endings, going) for item in ending.items()))


def _kept_among_extra_dice(dice: Dice, meter: Meter) -> Spread:
    """The pool holds first dice that explode or do not, and extra dice that explode or do not."""
    share = dice.exploding.share
    first, alone = _split(dice, _same, meter, extra=False)
    more, last = _split(dice, _same, meter, extra=True)
    longer: Spread = {0: 1.0}
    if dice.explosion == "xo":
        more, last = {}, mixed([*more.items(), *last.items()])
    elif share**MAX_EXTRA_DRAWS > NEGLIGIBLE:
        raise TooDear
    else:
        meter.spend(3 * MAX_EXTRA_DRAWS)
        longer = trimmed({links: share**links * (1 - share) for links in range(MAX_EXTRA_DRAWS)})

    # With a plain `!`, extra dice are like first dice, and two kinds are far cheaper than four.
    alike = dice.explosion == "!"
    hands: dict[Hand, float] = defaultdict(float)
    middles: Spread = {0: 1.0}
    for exploded in range(dice.number + 1):
        chance = binomial(dice.number, exploded, share)
        meter.spend(4 * len(middles))
        for middle, middle_chance in middles.items():
            if chance * middle_chance > NEGLIGIBLE:
                hand = (exploded, dice.number - exploded, int(middle), exploded)
                hands[(hand[0] + hand[2], dice.number) if alike else hand] += chance * middle_chance
        middles = trimmed(combined(middles, longer, meter))
    return selected([first, alone] if alike else [first, alone, more, last], hands, dice.selects, _worth(dice), meter)
