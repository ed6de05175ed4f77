import pytest

from pbp.dice import evaluate, parse_canonical
from tests.dice.support import one, throw


def states(result, term=0):
    return [(die.value, die.state) for die in result.terms[term].dice]


def test_a_die_finishes_its_extra_draws_before_the_next_is_drawn():
    result = throw("2d6rr1+1d4!+1dF", 1, 1, 2, 3, 4, 1, -1)

    assert result.draws == ((6, 1), (6, 1), (6, 2), (6, 3), (4, 4), (4, 1), (3, 1))
    assert states(result) == [(1, "rerolled"), (1, "rerolled"), (2, "kept"), (3, "kept")]
    assert [(term.text, term.value, term.fate) for term in result.terms] == [
        ("2d6rr=1", 5, False),
        ("1d4!", 5, False),
        ("1dF", -1, True),
    ]
    assert (result.working, result.total) == ("5 + 5 - 1", 9)


@pytest.mark.parametrize(
    ("token", "kept"), [("3d6kh1", 0), ("3d6kl1", 0), ("3d6dl2", 0), ("3d6dh2", 0), ("3d6dl1dh1", 0)]
)
def test_of_equal_dice_the_earlier_is_kept(token, kept):
    assert [die.state for die in throw(token, 4, 4, 4).terms[0].dice].index("kept") == kept


def test_a_single_reroll_is_spent_once_among_repeated_ones():
    assert throw("1d6ro1rr2", 2, 1, 2, 1).total == 1


def test_each_way_of_exploding_shows_its_own_dice():
    assert throw("1d6!", 6, 6, 2).terms[0].dice == ((6, "kept", True), (6, "kept", True), (2, "kept", False))
    assert throw("1d6!!", 6, 6, 2).terms[0].dice == ((14, "kept", True),)
    assert throw("1d6!p", 6, 6, 1).terms[0].dice == ((6, "kept", True), (5, "kept", True), (0, "kept", False))
    assert throw("1d6xo", 6, 6).terms[0].dice == ((6, "kept", True), (6, "kept", False))


@pytest.mark.parametrize(("token", "total"), [("1d6!", 606), ("1d6!!", 606), ("1d6!p", 506), ("1d6rr6", 6)])
def test_a_die_stops_after_100_extra_draws_and_says_so(token, total):
    result = throw(token, *[6] * 101)

    assert (result.total, result.notes) == (total, ("A die stopped after 100 extra draws.",))
    assert throw(token, *[6] * 100, 1).notes == ()


def test_counting_marks_each_kept_die():
    result = throw("4d10dh1>=8f1", 10, 8, 1, 5)

    assert states(result) == [(10, "dropped"), (8, "success"), (1, "failure"), (5, "miss")]
    assert result.total == 0


def test_sorting_changes_only_the_display():
    result = throw("3d6min2sd", 1, 5, 3)

    assert [die.value for die in result.terms[0].dice] == [5, 3, 2]
    assert [face for _, face in result.draws] == [1, 5, 3]


def test_the_dice_of_a_dropped_member_are_dropped():
    result = throw("{1d20[left]+9,1d20}kh1", 12, 20)

    assert (states(result, 0), states(result, 1)) == ([(12, "kept")], [(20, "dropped")])
    assert [term.label for term in result.terms] == ["left", None]
    assert (result.working, result.natural) == ("{12 + 9, 20}kh1", None)


@pytest.mark.parametrize(
    ("token", "faces", "natural"),
    [
        ("1d20+5", [20], 20),
        ("1d20 dis", [20, 1], 1),
        ("1d20 adv", [1, 7], None),
        ("1d20ro1", [1, 7], None),
        ("1d20!!", [20, 3], 20),
        ("1d20min10", [1], None),
        ("1d100", [20], None),
    ],
)
def test_a_natural_is_on_a_kept_d20(token, faces, natural):
    assert throw(token, *faces).natural == natural


def test_arithmetic_is_exact_and_halves_go_up():
    assert throw("floor(1d6/49*49)", 1).total == 1
    assert [throw("round((1d6-4)/2)", face).total for face in (1, 3, 5)] == [-1, 0, 1]


def test_an_outcome_needs_a_verdict():
    outcomes = [throw(f"1d20{target}", 10).outcome for target in (" DC 10", "<=9", " vs 10", "")]

    assert outcomes == ["Success", "Failure", None, None]


def test_the_empty_pool_draws_nothing():
    result = evaluate(parse_canonical("0"), lambda sides: pytest.fail("drew a die"))

    assert (result.total, result.draws, result.working) == (0, (), "0")
    assert one("1000d6!").dice == 1000
