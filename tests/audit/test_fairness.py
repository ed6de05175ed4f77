import random
from collections import Counter

import pytest
from scipy import stats

from pbp import proof
from pbp.audit.fairness import Fairness
from pbp.proof.chi_squared import count_faces, tail
from tests.audit.books import roll, rule
from tests.support.cast import words


def thrown(chance, sides, dice, weights=None):
    return Counter(chance.choices(range(1, sides + 1), weights, k=dice))


def said(person, table):
    return words(person.page(f"/c/{table.id}/fairness"))


@pytest.mark.parametrize("freedom", range(1, 20))
def test_the_tail_agrees_with_scipy(freedom):
    for statistic in (0, 1e-9, 0.5, freedom, 3 * freedom, 80, 900, 1e7):
        assert tail(statistic, freedom) == pytest.approx(stats.chi2.sf(statistic, freedom), rel=1e-9, abs=1e-300)


@pytest.mark.parametrize("sides", [2, 3, 6, 20, 21, 37, 100, 999])
def test_the_test_agrees_with_scipy(sides):
    faces = thrown(random.Random(sides), sides, 400)
    result = count_faces(sides, faces)
    ranges = [range(group.low, group.high + 1) for group in result.groups]
    assert [face for each in ranges for face in each] == list(range(1, sides + 1))
    seen, expected = (
        [sum(faces[face] for face in each) for each in ranges],
        [400 * len(each) / sides for each in ranges],
    )
    assert result.chance == pytest.approx(stats.chisquare(seen, expected).pvalue)
    assert len(ranges) == (sides if sides <= 20 else 10)


def test_a_verdict_takes_fifty_dice():
    assert [count_faces(2, {1: 25, 2: heads}).chance for heads in (24, 25)] == [None, 1]


def test_fair_dice_are_rarely_called_uneven_however_many_charts_there_are():
    chance, alarms, odd_charts = random.Random(1), 0, 0
    for _ in range(1000):
        sizes = []
        for sides in (4, 6, 8, 10, 12, 20, 100):
            own = thrown(chance, sides, 100)
            sizes.append((count_faces(sides, own + thrown(chance, sides, 100)), count_faces(sides, own)))
        alarms += bool(Fairness(sizes, 0).uneven)
        odd_charts += any(each.chance < 0.01 for pair in sizes for each in pair)
    assert alarms <= 10
    assert odd_charts > 100


def test_a_few_rolls_get_no_verdict(table):
    roll(table, table.player, "[[99d20]] [[1d1]]")
    page = said(table.player, table)
    assert "It is too early to say." in page
    assert "It takes at least 100 of these dice." in page


def test_loaded_dice_are_named_and_even_ones_are_not(table, monkeypatch):
    faces = iter([*range(1, 7)] * 20 + [1, 2, 3, 4] * 10 + [4] * 60)
    monkeypatch.setattr(proof, "faces", lambda _: lambda sides: next(faces))
    roll(table, table.player, "[[120d6kh1]]")
    assert "The dice look fair." in said(table.second, table)
    roll(table, table.second, "[[100d4]]")
    page = said(table.second, table)
    assert "The d4 fell more unevenly than luck easily explains." in page
    assert "You have no d6 rolls to count." in page
    assert "Face Came up Expected 1 10 25.0 2 10 25.0 3 10 25.0 4 70 25.0" in page


def test_amended_dice_count_once_and_picked_secrets_not_at_all(table):
    rule(table, roll(table, table.player, "[[2d6]]"), "amend", token="3d6")
    rule(table, roll(table, table.gm, "[[secret 4d6]]"), "reveal")
    assert "The campaign 3 dice" in said(table.player, table)
    assert "The campaign 7 dice" in said(table.gm, table)
    assert "Your dice 4 dice" in said(table.gm, table)
