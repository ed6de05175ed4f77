"""The fairness page's figures: how often each face came up, over the rolls that the reader may see."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import bindparam, func, select

from pbp.access import Reader
from pbp.db.session import fetch
from pbp.ledger.rolls import SHOWN_ROLLS
from pbp.models import Roll
from pbp.models.kinds import Secrecy
from pbp.proof.chi_squared import FaceCounts, count_faces

# Bonferroni's rule shares this out among the tests. The page promises twice as much, 1%, because with few dice the
# chi-squared approximation raises up to half as many alarms again.
FALSE_ALARMS = 0.005
MAX_SIZES = 12

_FACES = (
    select(Roll.faces, Roll.member_id, func.count().label("rolls"))
    .where(Roll.campaign_id == bindparam("campaign"), SHOWN_ROLLS)
    .group_by(Roll.faces, Roll.member_id)
)


@dataclass
class Fairness:
    """The counts of faces for each size of die that is shown."""

    # For each size of die, everybody's and the reader's own, if they have rolled it.
    sizes: list[tuple[FaceCounts, FaceCounts | None]]
    # How many rarer sizes are not shown.
    left_out: int

    @property
    def tested(self) -> list[FaceCounts]:
        """The counts that have enough dice for a verdict."""
        distinct = []
        for everybody, own in self.sizes:
            distinct.append(everybody)
            # When all of the dice are the reader's, the two are one test.
            if own and own != everybody:
                distinct.append(own)
        return [each for each in distinct if each.chance is not None]

    @property
    def uneven(self) -> list[FaceCounts]:
        """The counts that are more uneven than luck explains, given how many were tested."""
        tested = self.tested
        return [each for each in tested if each.chance is not None and each.chance * len(tested) < FALSE_ALARMS]


def fairness(reader: Reader) -> Fairness:
    """Counts and tests the faces of the most rolled sizes of die, for everybody and for the reader alone."""
    query = _FACES
    if not reader.is_gm:
        # A GM picks which secret rolls to reveal after seeing them, so by themselves they are no fair sample.
        query = query.where(Roll.secrecy.is_distinct_from(Secrecy.REVEALED))
    all_dice: Counter[str] = Counter()
    own_dice: Counter[str] = Counter()
    for row in fetch(query, reader.bound()):
        rolls = row.rolls
        dice = row.faces.split()
        for die in dice:
            all_dice[die] += rolls
        if row.member_id == reader.member.id:
            for die in dice:
                own_dice[die] += rolls

    everybody = _by_size(all_dice)
    own = _by_size(own_dice)
    most_rolled = sorted(everybody, key=lambda sides: (-sum(everybody[sides].values()), sides))
    sizes = []
    for sides in most_rolled[:MAX_SIZES]:
        own_counts = count_faces(sides, own[sides]) if sides in own else None
        sizes.append((count_faces(sides, everybody[sides]), own_counts))
    return Fairness(sizes, len(everybody) - len(sizes))


def _by_size(dice: Counter[str]) -> dict[int, dict[int, int]]:
    """Turns counts of "sides:face" into counts of each face by sides. A d1 is left out."""
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for die, times in dice.items():
        sides, face = map(int, die.split(":"))
        if sides > 1:
            found[sides][face] = times
    return found
