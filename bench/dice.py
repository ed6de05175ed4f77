"""Times the dice against Avrae's d20, and at their limits. Exits 1 if a goal is missed.

python -m bench.dice
"""

import gc
import random
import sys
import time
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import count

import d20

from pbp import dice
from pbp.dice import chances, parsing
from pbp.errors import Refusal

ORDINARY = ["1d20+5", "2d6+3", "8d6", "2d20kh1+7", "4d6kh3", "1d8+3[slashing]+2d6[fire]", "(2d6+3)*2", "2d6ro1+4"]
DOUBLING = {f"a{n}": f"a{n + 1}+a{n + 1}" for n in range(9)} | {"a9": "1d6"}
LONG = {"long": "1d6+" * 20 + "1+" * 255 + "1"}
PAST_LIMITS = {
    "a million characters": "1d6+" * 250_000,
    "490 digits of dice": "9" * 490 + "d6",
    "490 digits of sides": "1d" + "9" * 490,
    "500 brackets": "(" * 500,
    "1,245 dice in 83 terms": "+".join(["15d6!"] * 83),
    "8,250 rolls": "50#" + ",".join(["d6"] * 165),
    "a total past 2^53": "*".join(["d9"] * 166),
    "names that double": "a0",
    "a fault at the end, with rewrites": "d6!+" * 120 + "1d6r1/2*3+d6x2",
}
DEAR = [
    *("100d6", "140d6", "100d100", "20d100kh10", "2d1000kh1", "1000d6dl1", "1000d1000000", "1000d2kh500", "1d10000"),
    *("1000d6>=4", "10d10!kh5", "10d10!!kh5", "6d6!pdl2", "1000d6!kh1", "20d6!", "1d20!>=2", "1d30000rr1", "1d30000!"),
    *("1d500*1d500", "floor(1d100/1d60)", "floor(1d7000/3)", "{" + ",".join(["d20"] * 120) + "}kh60"),
    "+".join(["d6"] * 166),
    "floor(" + "+".join(f"d3/{divisor}" for divisor in range(10**15 + 1, 10**15 + 47, 2)) + ")",
]
SIGNATURE = random.randbytes(256)


def best(work, *, repeats=5, before=lambda: None):
    """The quickest of several runs, in processor seconds: other load on a machine can only add to a time."""
    times = []
    for _ in range(repeats):
        before()
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def forget():
    parsing.forget()
    chances.forget()


def draw(sides):
    return random.randrange(sides) + 1


def ours(tokens):
    return [dice.evaluate(roll, draw).total for token in tokens for roll in dice.parse(token)]


def theirs(roller, tokens):
    return [roller.roll(token).total for token in tokens]


def against_d20():
    # Cold tokens are all different, and few enough that d20's cache never has to evict.
    cold = [f"{token}+{bonus}" for token in ORDINARY for bonus in range(30)]
    warm, roller = ORDINARY * 30, d20.Roller()
    for name, tokens, goal in (("warm", warm, 2), ("cold", cold, 1)):
        mine, other = [], []
        for _ in range(15):
            if tokens is cold:
                forget()
                roller = d20.Roller()
            mine.append(best(partial(ours, tokens), repeats=1))
            other.append(best(partial(theirs, roller, tokens), repeats=1))
        each, ratio = 1e6 / len(tokens), min(other) / min(mine)
        print(f"  {name}: {min(mine) * each:.1f} µs a roll, d20 {min(other) * each:.1f} µs: {ratio:.1f} times as fast")
        yield ratio >= goal


def refuse(token):
    with suppress(Refusal):
        dice.parse(token, DOUBLING)
        raise AssertionError(f"{token[:40]} was not refused")


def preview(tokens, names=None):
    budget = dice.Budget()
    return [dice.odds(roll, budget) for token in tokens for roll in dice.parse(token, names)]


def signed_draw(numbers, sides):
    return 1 + int.from_bytes(sha256(SIGNATURE + next(numbers).to_bytes(4, "big")).digest(), "big") % sides


def post(token):
    return [dice.evaluate(roll, partial(signed_draw, count())) for roll in dice.parse(token)]


def timed(cases, limit):
    for name, work in cases.items():
        milliseconds = best(work, before=forget) * 1000
        print(f"  {milliseconds:7.1f} ms  {name[:70]}{'  MISSED' if milliseconds > limit else ''}")
        yield milliseconds <= limit


def main():
    print("Parse and evaluate")
    met = list(against_d20())
    print("Refusals past a limit (goal: 50 ms)")
    met += timed({name: partial(refuse, token) for name, token in PAST_LIMITS.items()}, 50)
    print("Parse and odds of one roll (goal: 250 ms)")
    met += timed({token: partial(preview, [token]) for token in DEAR}, 250)
    print("Whole posts (goal: 250 ms)")
    posts = {
        "preview of 100 ordinary rolls": [f"{ORDINARY[n % 8]}+{n}" for n in range(100)],
        "preview of 100 dear rolls": [f"20d{100 - n // 2}kh{5 + n % 2}" for n in range(100)],
        "preview of 100 rolls of 500 characters": ["d6+" * 20 + "1+" * 218 + str(n) for n in range(100)],
    }
    met += timed({name: partial(preview, tokens) for name, tokens in posts.items()}, 250)
    named = [f"long+{n}" for n in range(100)]
    met += timed({"preview of 100 named rolls of 600 characters": partial(preview, named, LONG)}, 250)
    worst = [
        "50#20d6,20d6",
        *(f"50#20d1000{rule},20d1000{rule}" for rule in ("rr<=900", "!>=101", "!p>=101kh9>=500")),
    ]
    met += timed({f"throw {token}": partial(post, token) for token in worst}, 250)
    hashes = best(lambda: list(map(partial(signed_draw, count()), [1000] * dice.MAX_POST_DRAWS))) * 1000
    print(f"  {hashes:7.1f} ms  of each of the last three is the hashing of {dice.MAX_POST_DRAWS:,} draws")
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
