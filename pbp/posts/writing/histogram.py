"""A roll's odds, as few enough bars to draw on a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pbp import dice
from pbp.rules import Band

MAX_BARS = 40
# Exploding dice have a tail without end, most of it too thin to see.
THINNEST = 0.002


@dataclass
class Bar:
    low: int
    high: int
    chance: float
    height: float
    tone: str

    @property
    def name(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


@dataclass
class Share:
    band: Band
    chance: float


def shares(odds: dice.Odds, bands: Sequence[Band]) -> list[Share]:
    """The chance of each outcome that can happen."""
    totals = odds.distribution or ()
    found = (Share(band, sum(chance for total, chance in totals if band.holds(total))) for band in bands)
    return [share for share in found if share.chance]


def histogram(odds: dice.Odds, target: dice.Target | None) -> list[Bar]:
    if not odds.distribution:
        return []
    peak = max(chance for _, chance in odds.distribution)
    long = len(odds.distribution) > MAX_BARS or odds.max is None or odds.min is None
    totals = [each for each in odds.distribution if not long or each[1] >= peak * THINNEST]
    width = -(-len(totals) // MAX_BARS)
    # A bar ends at the target, so that none is part success and part failure.
    edge = next((n for n, (total, _) in enumerate(totals) if _tone(target, total) != _tone(target, totals[0][0])), 0)
    bars = []
    for _, run in groupby(enumerate(totals), lambda each: (each[0] - edge) // width):
        part = [each for _, each in run]
        chance = sum(chance for _, chance in part)
        bars.append(Bar(part[0][0], part[-1][0], chance, chance / len(part) / peak, _tone(target, part[0][0])))
    return bars


def _tone(target: dice.Target | None, total: int) -> str:
    return {True: "good", False: "bad", None: ""}[target.met_by(total) if target else None]
