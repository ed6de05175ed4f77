"""`pbp roll` and `pbp odds`: dice outside any campaign."""

import json
import math
import secrets
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from typing import NoReturn

import click

from pbp import dice
from pbp.dice.characters import fold
from pbp.errors import Refusal

BAR_WIDTH = 40
MAX_ROWS = 40
# The ends of a long distribution are folded together while they hold less than this.
TAIL = 0.0005
MARKS = {"dropped": "({})", "rerolled": "({}r)", "success": "{}*", "failure": "{}f"}


def token_command(function: Callable[..., None]) -> click.Command:
    """A command whose token may start with a minus, and need not be quoted if the shell leaves it alone."""
    function = click.option("--json", "as_json", is_flag=True, help="Print JSON.")(function)
    function = click.argument("words", metavar="TOKEN", nargs=-1, required=True)(function)
    return click.command(context_settings={"ignore_unknown_options": True})(function)


@token_command
@click.option("--faces", metavar="3,5,1", help="Use these faces, in draw order. Fate faces are -1, 0 and 1.")
def roll(words: tuple[str, ...], as_json: bool, faces: str | None) -> None:
    """Roll TOKEN, such as "1d20+5 adv vs DC 15"."""
    rolls = read(words)
    if faces is None:
        results = [dice.evaluate(each, lambda sides: 1 + secrets.randbelow(sides)) for each in rolls]
    else:
        results = replay(rolls, faces)
    if as_json:
        click.echo(json.dumps({"rolls": [result_json(result) for result in results]}))
        return
    for result in results:
        show_result(result)


@token_command
def odds(words: tuple[str, ...], as_json: bool) -> None:
    """Show the range, mean and distribution of TOKEN, and its chance of meeting a target."""
    rolls = read(words)
    if as_json:
        click.echo(json.dumps({"rolls": [odds_json(each) for each in rolls]}))
        return
    for index, (each, times) in enumerate(Counter(rolls).items()):
        click.echo("\n" * bool(index) + heading(each) + (f"  (each of {times})" if times > 1 else ""))
        show_odds(each)


def refuse(*lines: str) -> NoReturn:
    click.echo("\n".join(lines), err=True)
    raise SystemExit(2)


def read(words: tuple[str, ...]) -> tuple[dice.Roll, ...]:
    token = " ".join(words).strip()
    if token.startswith("[[") and token.endswith("]]"):
        token = token[2:-2]
    try:
        return dice.parse(token)
    except Refusal as refusal:
        lines = [refusal.message]
        if refusal.span and 0 < len(token) <= dice.MAX_TOKEN_LENGTH:
            start, end = refusal.span
            shown = "".join(character if character.isprintable() else " " for character in token)
            lines += [f"  {shown}", "  " + " " * start + "^" * (end - start)]
        refuse(*lines, *(f"Try: {fix.label}" for fix in refusal.fixes))


def replay(rolls: tuple[dice.Roll, ...], text: str) -> list[dice.Result]:
    try:
        given = [int(face) for face in fold(text).split(",")] if text.strip() else []
    except ValueError:
        refuse("--faces takes whole numbers with commas between them, such as 3,5,1.")
    faces = iter(given)

    def take(possible: range, die: str) -> int:
        face = next(faces, None)
        if face is None:
            refuse(f"Too few faces: after the {len(given)} given, the roll needs a {die}.")
        if face not in possible:
            refuse(f"A {die} has no face {face}: its faces are {possible[0]} to {possible[-1]}.")
        return face - possible[0] + 1

    results = [
        dice.evaluate(each, lambda sides: take(range(1, sides + 1), f"d{sides}"), lambda _: take(range(-1, 2), "dF"))
        for each in rolls
    ]
    if spare := len(list(faces)):
        refuse(f"Too many faces: the roll used {len(given) - spare} of the {len(given)} given.")
    return results


def result_json(result: dice.Result) -> dict[str, object]:
    return {
        "expression": result.roll.expression,
        "label": result.roll.label,
        "draws": result.draws,
        "total": result.total,
        "success": result.success,
    }


def odds_json(roll: dice.Roll) -> dict[str, object]:
    found = dice.odds(roll)
    return {"expression": roll.expression, "min": found.min, "max": found.max, "mean": found.mean}


def heading(roll: dice.Roll) -> str:
    return (f"{roll.label}: " if roll.label else "") + roll.reading + (f" {roll.target.text}" if roll.target else "")


def show_result(result: dice.Result) -> None:
    roll = result.roll
    click.echo(heading(roll))
    for term in result.terms:
        faces = (MARKS.get(die.state, "{}").format(f"{die.value}{'!' * die.exploded}") for die in term.dice)
        click.echo(f"  {term.text}: {' '.join(faces)}")
    total = str(result.total)
    working = "" if result.working == total else f"{result.working} = "
    if roll.counts:
        total += " success" if result.total == 1 else " successes"
    remarks = [f"{result.outcome}."] if result.outcome else []
    remarks += [f"Natural {result.natural}."] if result.natural else []
    click.echo("  ".join(["", working + click.style(total, bold=True), *remarks, *roll.notes, *result.notes]))


def show_odds(roll: dice.Roll) -> None:
    found = dice.odds(roll)
    facts = [f"no {name}" if end is None else f"{name} {end}" for name, end in (("min", found.min), ("max", found.max))]
    if found.mean is not None:
        facts.append(f"mean {round(found.mean, 3):.15g}")
    if found.chance is not None:
        facts.append(f"chance of success {percent(found.chance)}")
    click.echo("  ".join(["", ", ".join(facts), *roll.notes]))
    if not found.distribution:
        click.echo("  This roll is too large for its distribution to be worked out quickly.")
        return
    rows = histogram(found.distribution)
    width, tallest = max(len(name) for name, _ in rows), max(chance for _, chance in rows)
    for name, chance in rows:
        click.echo(f"  {name:>{width}} {percent(chance):>7} {'█' * round(BAR_WIDTH * chance / tallest)}".rstrip())


def percent(chance: float) -> str:
    return "<0.01%" if 0 < chance < 0.0001 else ">99.99%" if 0.9999 < chance < 1 else f"{chance:.2%}"


def histogram(distribution: tuple[tuple[int, float], ...]) -> list[tuple[str, float]]:
    """Named rows. A long distribution has its thin ends folded into one row each, and the rest cut into bands."""
    if len(distribution) <= MAX_ROWS:
        return [(str(total), chance) for total, chance in distribution]
    below = tail_length(distribution)
    above = len(distribution) - tail_length(distribution[::-1])
    size = math.ceil((above - below) / MAX_ROWS)
    rows = [(f"<={distribution[below - 1][0]}", distribution[:below])] if below else []
    for start in range(below, above, size):
        band = distribution[start : min(start + size, above)]
        rows.append((f"{band[0][0]} to {band[-1][0]}" if len(band) > 1 else str(band[0][0]), band))
    if above < len(distribution):
        rows.append((f">={distribution[above][0]}", distribution[above:]))
    return [(name, sum(chance for _, chance in band)) for name, band in rows]


def tail_length(distribution: tuple[tuple[int, float], ...]) -> int:
    return sum(held < TAIL for held in accumulate(chance for _, chance in distribution))
