import icepool
import pytest

from pbp.dice import Budget, odds, parse, probability
from tests.dice.support import one


@pytest.fixture(autouse=True)
def _nothing_cached():
    probability.forget()


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("30d6", lambda: 30 @ icepool.d6),
        ("10d10kh5", lambda: icepool.d10.highest(10, 5)),
        ("9d12dl2dh3", lambda: icepool.d12.pool(9)[2:-3].sum()),
        ("5d10!!kh3", lambda: icepool.d10.explode(depth=12).highest(5, 3)),
        ("4d6!kh3", lambda: icepool.d6.explode_to_pool(4, depth=6).highest(3).sum()),
    ],
)
def test_pools_too_large_to_enumerate_agree_with_icepool(token, expected):
    die = expected()
    found = dict(odds(one(token)).distribution)

    for total in {*found, *die}:
        assert found.get(total, 0) == pytest.approx(float(die.probability(total)), abs=1e-10)


@pytest.mark.parametrize(
    ("token", "chance"),
    [
        ("1d20+5 vs DC 15", 0.55),
        ("1d20 adv DC 11", 0.75),
        ("1d100<=45", 0.45),
        ("2d6 vs =7", 1 / 6),
        ("1d6! vs >=8", 5 / 36),
        ("1d20 vs 10", None),
        ("1000d1000 vs >=1000", 1),
        ("1000d1000 vs <=999", 0),
        ("1000d1000 vs >=5000", None),
    ],
)
def test_the_chance_is_that_of_a_success(token, chance):
    assert odds(one(token)).chance == pytest.approx(chance)


@pytest.mark.parametrize(
    ("token", "ends"),
    [
        ("abs(2*1d6-7)", (1, 5)),
        ("3d6!kl2", (2, 10)),
        ("3d6!dl1", (2, None)),
        ("1d6!1", (2, None)),
        ("2d6xo", (2, 24)),
        ("min(1d6!,1000)", (1, 1000)),
        ("3d10>=8f1!", (-3, None)),
        ("ceil(6/(1000-1d6!))", (1, 1)),
        ("1d6rr<=5", (6, 6)),
        ("1d100rr<=99", (1, 100)),
    ],
)
def test_the_range_is_what_can_be_rolled(token, ends):
    assert odds(one(token))[:2] == ends


def test_a_roll_too_dear_has_its_range_and_a_mean_if_that_is_cheap():
    assert odds(one("1000d1000000+1")) == (1001, 1_000_000_001, 500_000_501, None, None)
    assert odds(one("1000d6!")).mean == pytest.approx(4200)
    assert odds(one("20d100kh10")).mean + odds(one("20d100kl10")).mean == pytest.approx(20 * 50.5)
    assert odds(one("500d100kh250")) == (250, 25_000, None, None, None)


def test_a_spent_budget_still_serves_small_rolls_and_is_not_remembered():
    budget = Budget()
    shared = [odds(one(f"100d6+{bonus}"), budget).distribution for bonus in range(20)]

    assert shared[0]
    assert not shared[-1]
    assert odds(one("1d20+5"), budget).distribution
    assert odds(one("100d6+19")).distribution


def test_repeats_are_paid_for_once():
    budget = Budget()

    assert all(odds(roll, budget).distribution for roll in parse("20#100d6"))
