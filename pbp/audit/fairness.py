"""Are the dice fair? Faces against expectation, over the rolls that the reader may see."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import bindparam, func, select

from pbp.access import Reader
from pbp.db.session import fetch
from pbp.ledger.rolls import SHOWN
from pbp.models import Roll
from pbp.proof.evenness import Spread, spread

# Bonferroni's rule shares this out among the tests. The page promises twice as much, 1%, because with few dice the
# chi-squared approximation raises up to half as many alarms again.
FALSE_ALARMS = 0.005
MAX_SIZES = 12

_FACES = (
    select(Roll.faces, Roll.member_id, func.count())
    .where(Roll.campaign_id == bindparam("campaign"), SHOWN)
    .group_by(Roll.faces, Roll.member_id)
)


@dataclass
class Fairness:
    # For each size of die, everybody's and the reader's own, if they have rolled it.
    sizes: list[tuple[Spread, Spread | None]]
    left_out: int

    @property
    def tested(self) -> list[Spread]:
        # When all of the dice are the reader's, the two are one test.
        distinct = [each for pair in self.sizes for each in (pair[:1] if pair[0] == pair[1] else pair)]
        return [each for each in distinct if each and each.chance is not None]

    @property
    def uneven(self) -> list[Spread]:
        tested = self.tested
        return [each for each in tested if each.chance is not None and each.chance * len(tested) < FALSE_ALARMS]


def fairness(reader: Reader) -> Fairness:
    # A GM picks which secret rolls to reveal after seeing them, so by themselves they are no fair sample.
    counted = _FACES if reader.is_gm else _FACES.where(Roll.secrecy.is_distinct_from("revealed"))
    everybody: Counter[str] = Counter()
    own: Counter[str] = Counter()
    for faces, member, rolls in fetch(counted, reader.bound()):
        for tally in (everybody, own) if member == reader.member.id else (everybody,):
            for die in faces.split():
                tally[die] += rolls
    table, mine = _by_size(everybody), _by_size(own)
    most_rolled = sorted(table, key=lambda sides: (-sum(table[sides].values()), sides))[:MAX_SIZES]
    sizes = [
        (spread(sides, table[sides]), spread(sides, mine[sides]) if mine[sides] else None) for sides in most_rolled
    ]
    return Fairness(sizes, len(table) - len(sizes))


def _by_size(tally: Counter[str]) -> dict[int, dict[int, int]]:
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for die, times in tally.items():
        sides, face = map(int, die.split(":"))
        if sides > 1:
            found[sides][face] = times
    return found
