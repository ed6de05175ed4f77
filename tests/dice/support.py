"""Throwing with chosen faces, and seeded generators of tokens."""

import json
from pathlib import Path

import pytest

from pbp.dice import evaluate, parse
from pbp.errors import Refusal

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


def one(token, names=None):
    (roll,) = parse(token, names)
    return roll


def throw_all(rolls, faces):
    """Fate faces are given as -1, 0 and 1. Every face must be used."""
    left = list(reversed(faces))
    results = [evaluate(roll, lambda sides: left.pop(), lambda sides: left.pop() + 2) for roll in rolls]
    assert not left
    return results


def throw(token, *faces):
    return throw_all([one(token)], faces)[0]


def refusal(token, names=None):
    with pytest.raises(Refusal) as caught:
        parse(token, names)
    return caught.value


def random_term(random, most_dice, sides):
    top = random.choice(sides)
    number = random.randint(1, most_dice)

    def face():
        return random.randint(0, 1) if top == "F" else random.randint(1, top)

    def point():
        return random.choice([">=", "<=", "="]) + str(face())

    def sometimes(share, *choices):
        return random.choice(choices) if random.random() < share else ""

    explode = random.choice(["!", "!!", "!p"]) + sometimes(0.4, str(face()), f">={face()}", f"<={face()}")
    rerolls = f"ro{point()}", f"rr{point()}", f"ro{face()}rr{face()}"
    change = sometimes(0.5, explode, explode, "xo", f"xo{point()}", *rerolls, f"min{face()}", f"max{face()}")
    select = sometimes(0.4, "dl1dh1", *(f"{kind}{random.randint(1, number)}" for kind in ("kh", "kl", "dl", "dh")))
    count = sometimes(0.25, f"t{face()}", f"tl{face()}", f"t{face()}f1")
    term = f"{number}d{top}{change}{select}{count}{sometimes(0.1, 's', 'sd')}"
    return f"({term})" if count else term


def random_expression(random, depth, most_dice, sides):
    def part():
        return random_expression(random, random.randrange(depth), most_dice, sides)

    if depth == 0:
        atom = random_term(random, most_dice, sides) if random.random() < 0.7 else str(random.randint(0, 9))
        return atom + ("[fire]" if random.random() < 0.1 else "")
    shape = random.choice(
        [
            *("{}+{}", "{} - {}", "{}*{}", "({})*-({})", "-({})", "({})[cold]-({})", "abs({}-4)"),
            *("floor(({})/({}))", "ceil({}/3*{})", "round({}*1.5)", "floor(max({}/2,{}))", "min({},{})"),
            *("{{{},{}}}kh1", "({},{},{})dl1", "{{{},{},{}}}dl1dh1"),
        ]
    )
    return shape.format(part(), part(), part())


def random_rolls(random, how_many, depth=3, most_dice=6, sides=(2, 4, 6, 10, 20, "F")):
    while how_many:
        try:
            roll = one(random_expression(random, random.randint(0, depth), most_dice, sides))
        except Refusal as refused:
            # The generator may write impossible dice, but never something whose canonical form is at fault.
            assert "canonical" not in refused.message  # noqa: PT017
            continue
        yield roll
        how_many -= 1
