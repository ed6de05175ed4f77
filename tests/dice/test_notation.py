import pytest

from pbp.dice import advantage, parse, parse_canonical
from pbp.errors import Refusal
from tests.dice.support import one

SPELLINGS = {
    "2d6": ["2 d 6", "2d 6", "2D6", "(2d6)", "+2d6", "2d6s", "2d6 sd", "2d6\u200b", "2d6\n"],
    "4d6kh3": ["4d6k3", "4d6 k3", "4d6h3", "4d6kh 3", "4d6 keep highest 3", "4d6 keep the best three", "4d6 keep 3"],
    "4d6dl1": ["4d6d1", "4d6dl", "4d6pl", "4d6v1", "4d6 drop the lowest", "4d6 Drop Lowest Die"],
    "5d6dl1dh1": ["5d6dh1dl1", "5d6pl1ph1", "5d6 drop lowest and drop highest"],
    "2d20kl1+5": ["2d20l1+5", "2d20 keep lowest + 5", "d20+5 dis", "1d20+5 with disadvantage", "1d20+5disadv"],
    "4d6ro=1": ["4d6ro", "4d6ro1", "4d6 ro=1"],
    "4d6rr<=2": ["4d6ir2", "4d6rr≤2"],
    "3d6!": ["3d6x", "3d6ie", "3d6!6", "3d6!>=6", "3d6x=6"],
    "3d6!5": ["3d6x=5"],
    "3d6!>=5": ["3d6ie5", "3d6x>=5"],
    "3d6xo": ["3d6xo>=6", "3d6xo=6"],
    "3d6xo=5": ["3d6 xo=5"],
    "4d6min2kh3": ["4d6mi2k3"],
    "4d6max5": ["4d6ma5"],
    "6d10>=7f=1": ["6d10t7f1", "6d10 >= 7 f1", "6d10≥7f=1"],
    "6d10<=3": ["6d10 tl3", "(6d10<=3)"],
    "6d6>=5!": ["6d6!6>=5", "6d6! t5"],
    "6d6!kh3>=5": ["6d6xk3t5"],
    "(1d6<=3)": ["((d6<=3))"],
    "(1d10>=8!)": ["1d10>=8!"],
    "max(5d10>=8,1)": ["max((5d10>=8), 1)"],
    "2d6*10": ["2d6x10", "2d6 x 10", "2d6×10"],
    "floor(8d6/2)": ["8d6/2", "8d6÷2", "(8d6/2)"],
    "floor((2d6+3)*3/2)": ["(2d6+3)*1.5"],
    "floor(3/2*2d6)": ["1.5*2d6"],
    "floor(1d6/(3/2))": ["1d6/1.5"],
    "1d20-1": ["1d20+-1", "1d20 – 1", "1d20-(+1)", "1d20+(-1)[cover]"],
    "1d20+1d4+1": ["1d20+(1d4+1)", "1d20--(1d4+1)"],
    "1d6-(1d4+1)": ["d6 - ((d4) + 1)"],
    "{1d8,1d6}kh1": ["(d8, d6)k", "{d8,d6} keep highest"],
    "4dF": ["4df", "4 d F"],
}


@pytest.mark.parametrize("canonical", SPELLINGS)
def test_every_spelling_has_one_canonical_form_and_only_that_is_replayed(canonical):
    assert one(canonical).expression == parse_canonical(canonical).expression == canonical
    for spelling in SPELLINGS[canonical]:
        assert one(spelling).expression == canonical
        with pytest.raises(Refusal):
            parse_canonical(spelling)


@pytest.mark.parametrize("text", ["", "1", "00", "1d20>=5", "1d6,1d6", "2#1d6", "1d6#", "1d6/0", "1d1!", "1d06"])
def test_what_is_not_canonical_is_not_replayed(text):
    with pytest.raises(Refusal):
        parse_canonical(text)


@pytest.mark.parametrize(
    ("token", "label"),
    [
        ("1d20 Hunter’s Mark", "Hunter’s Mark"),
        ("1d8 two-handed", "two-handed"),
        ("1d20 goblin 2", "goblin 2"),
        ("1d20 disable trap", "disable trap"),
        ("2d6 slashing", "slashing"),
        ("1d20+5 d'Artagnan", "d'Artagnan"),
        ("1d20 épée", "épée"),
        ("1d20 आक्रमण", "आक्रमण"),
        ("1d20 vs Goblin", "vs Goblin"),
        ("8d6 DC 15 Dex save", "DC 15 Dex save"),
        ("1d20 # keep: 2d6, drop!", "keep: 2d6, drop!"),
        ("Hit, then run: 1d20", "Hit, then run"),
        ("Round 2: Attack #2: 1d20", "Round 2: Attack #2"),
        ("Attack: 1d20 sword # at the troll", "Attack, sword, at the troll"),
        ("1d20[note: x]", None),
    ],
)
def test_words_are_a_label_and_change_nothing(token, label):
    roll = one(token)

    assert (roll.label, roll.target) == (label, None)
    assert roll.expression in ("1d20", "1d8", "2d6", "8d6", "1d20+5")


@pytest.mark.parametrize(
    ("token", "expression", "target"),
    [
        ("1d20 DC15", "1d20", (15, ">=", "vs DC 15")),
        ("1d20+5 ac 18 sword", "1d20+5", (18, ">=", "vs AC 18")),
        ("8d6 vs DC 15", "8d6", (15, ">=", "vs DC 15")),
        ("1d20+5vs15", "1d20+5", (15, None, "vs 15")),
        ("4dF vs -1", "4dF", (-1, None, "vs -1")),
        ("5+1d20>=25", "5+1d20", (25, ">=", "vs >=25")),
        ("1d20=20", "1d20", (20, "=", "vs =20")),
        ("1d20 t15", "1d20", (15, ">=", "vs >=15")),
        ("1d20>=15 adv", "2d20kh1", (15, ">=", "vs >=15")),
        ("1d20 adv >= 15", "2d20kh1", (15, ">=", "vs >=15")),
        ("5d10>=8 vs >=3", "5d10>=8", (3, ">=", "vs >=3")),
    ],
)
def test_a_target_is_kept_apart_from_the_expression(token, expression, target):
    assert (one(token).expression, one(token).target) == (expression, target)


@pytest.mark.parametrize(
    ("token", "reading"),
    [
        ("1d8+3 slashing + 2d6 fire", "1d8 + 3 [slashing] + 2d6 [fire]"),
        ("2d6 fire-d4", "2d6 [fire] - 1d4"),
        ("1d6+2*3", "1d6 + (2 × 3)"),
        ("1d6-2*3", "1d6 - (2 × 3)"),
        ("d%", "1d100"),
        ("(1d6+1)[cold]*2", "(1d6 + 1) [cold] × 2"),
    ],
)
def test_the_reading_shows_how_a_roll_was_understood(token, reading):
    assert one(token).reading == reading


def test_only_rounding_that_was_not_asked_for_is_noted():
    assert one("8d6/2").notes == ("Rounded down.",)
    assert one("floor(8d6/2)").notes == ()


def test_a_repeat_covers_the_whole_list_and_each_roll_keeps_its_label():
    rolls = parse("2#Attack: 1d20+4; 1d4, Damage: 1d12")

    assert [(roll.label, roll.expression) for roll in rolls] == [
        ("Attack", "1d20+4"),
        (None, "1d4"),
        ("Damage", "1d12"),
    ] * 2


def test_advantage_needs_exactly_one_plain_d20():
    assert advantage("1d4+1d20-1", "kl") == "1d4+2d20kl1-1"
    assert [advantage(other, "kh") for other in ("1d20+1d20", "2d20", "1d20ro=1", "3d6", "0")] == [None] * 5
