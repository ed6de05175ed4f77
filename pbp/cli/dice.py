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
from pbp.dice.folding import fold
from pbp.errors import Refusal

BAR_WIDTH = 40
MAX_ROWS = 40
# The ends of a long distribution are folded together while they hold less than this.
TAIL = 0.0005
MARKS = {"dropped": "({})", "rerolled": "({}r)", "success": "{}*", "failure": "{}f"}


def token_command(function: Callable[..., None]) -> click.Command:
    """Makes a command that takes a token and --json.

    The token may start with a minus, and need not be quoted if the shell leaves it alone.
    """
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
        if index:
            click.echo()
        repeats = f"  (each of {times})" if times > 1 else ""
        click.echo(heading(each) + repeats)
        show_odds(each)


def refuse(*lines: str) -> NoReturn:
    """Prints an error, and exits with 2."""
    click.echo("\n".join(lines), err=True)
    raise SystemExit(2)


def read(words: tuple[str, ...]) -> tuple[dice.ParsedRoll, ...]:
    """The rolls in the command's arguments. If they do not parse, points at the fault and exits."""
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


def replay(rolls: tuple[dice.ParsedRoll, ...], text: str) -> list[dice.Result]:
    """Evaluates the rolls with the faces given to --faces, which must be exactly as many as they draw."""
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

    def draw(sides: int) -> int:
        return take(range(1, sides + 1), f"d{sides}")

    def draw_fate(sides: int) -> int:
        return take(range(-1, 2), "dF")

    results = [dice.evaluate(each, draw, draw_fate) for each in rolls]
    if spare := len(list(faces)):
        refuse(f"Too many faces: the roll used {len(given) - spare} of the {len(given)} given.")
    return results


def result_json(result: dice.Result) -> dict[str, object]:
    """One result, for --json."""
    return {
        "expression": result.roll.expression,
        "label": result.roll.label,
        "draws": result.draws,
        "total": result.total,
        "success": result.success,
    }


def odds_json(roll: dice.ParsedRoll) -> dict[str, object]:
    """The range and mean of one roll, for --json."""
    found = dice.odds(roll)
    return {"expression": roll.expression, "min": found.min, "max": found.max, "mean": found.mean}


def heading(roll: dice.ParsedRoll) -> str:
    """The line that names a roll: its label, how it was read, and its target."""
    text = roll.reading
    if roll.label:
        text = f"{roll.label}: {text}"
    if roll.target:
        text += f" {roll.target.text}"
    return text


def marked(die: dice.Die) -> str:
    """A die's value, with marks for what became of it."""
    value = f"{die.value}!" if die.exploded else str(die.value)
    return MARKS.get(die.state, "{}").format(value)


def show_result(result: dice.Result) -> None:
    """Prints a roll with its dice, its working and its total."""
    roll = result.roll
    click.echo(heading(roll))
    for term in result.terms:
        faces = " ".join(marked(die) for die in term.dice)
        click.echo(f"  {term.text}: {faces}")
    total = str(result.total)
    working = "" if result.working == total else f"{result.working} = "
    if roll.counts:
        total += " success" if result.total == 1 else " successes"
    remarks = []
    if result.outcome:
        remarks.append(f"{result.outcome}.")
    if result.natural:
        remarks.append(f"Natural {result.natural}.")
    click.echo("  ".join(["", working + click.style(total, bold=True), *remarks, *roll.notes, *result.notes]))


def show_odds(roll: dice.ParsedRoll) -> None:
    """Prints a roll's range, mean and chance, and a bar chart of its distribution."""
    found = dice.odds(roll)
    facts = [
        "no min" if found.min is None else f"min {found.min}",
        "no max" if found.max is None else f"max {found.max}",
    ]
    if found.mean is not None:
        facts.append(f"mean {round(found.mean, 3):.15g}")
    if found.chance is not None:
        facts.append(f"chance of success {percent(found.chance)}")
    click.echo("  ".join(["", ", ".join(facts), *roll.notes]))
    if not found.distribution:
        click.echo("  This roll is too large for its distribution to be worked out quickly.")
        return
    rows = histogram(found.distribution)
    width = max(len(name) for name, _ in rows)
    tallest = max(chance for _, chance in rows)
    for name, chance in rows:
        bar = "█" * round(BAR_WIDTH * chance / tallest)
        click.echo(f"  {name:>{width}} {percent(chance):>7} {bar}".rstrip())


def percent(chance: float) -> str:
    """A chance as a percentage, which never rounds to impossible or certain."""
    if 0 < chance < 0.0001:
        return "<0.01%"
    if 0.9999 < chance < 1:
        return ">99.99%"
    return f"{chance:.2%}"


def histogram(distribution: tuple[tuple[int, float], ...]) -> list[tuple[str, float]]:
    """The name and chance of each row of a bar chart.

    A long distribution has its thin ends folded into one row each, and the rest cut into bands.
    """
    if len(distribution) <= MAX_ROWS:
        return [(str(total), chance) for total, chance in distribution]
    totals = [total for total, _ in distribution]
    chances = [chance for _, chance in distribution]
    below = tail_length(chances)
    above = len(chances) - tail_length(chances[::-1])
    size = math.ceil((above - below) / MAX_ROWS)
    rows = []
    if below:
        rows.append((f"<={totals[below - 1]}", sum(chances[:below])))
    for start in range(below, above, size):
        end = min(start + size, above)
        name = f"{totals[start]} to {totals[end - 1]}" if end - start > 1 else str(totals[start])
        rows.append((name, sum(chances[start:end])))
    if above < len(totals):
        rows.append((f">={totals[above]}", sum(chances[above:])))
    return rows


def tail_length(chances: list[float]) -> int:
    """How many of the first chances come to less than TAIL together."""
    return sum(held < TAIL for held in accumulate(chances))
