import pytest

from pbp.dice import parse
from tests.dice.support import one, refusal

SHEET = {
    "STR": 3,
    "DEX": -1,
    "Spd": 9,
    "Spd Mod": 2,
    "Level": 4,
    "Spot Hidden": 45,
    "Stärke": 2,
    "d20": 7,
    "longsword": "1d20+STR+2",
    "fireball": "8d6 fire",
    "sanity": "1d100<=Spot Hidden",
    "full attack": "longsword, 1d8+STR",
}


@pytest.mark.parametrize(
    ("token", "expression"),
    [
        ("1d20+str", "1d20+3"),
        ("1d20+DEX", "1d20-1"),
        ("1d20-DEX*2", "1d20+1*2"),
        ("1d20+spd  mod", "1d20+2"),
        ("1d20+Spd", "1d20+9"),
        ("1d20+STÄRKE", "1d20+2"),
        ("d20", "1d20"),
        ("Leveld6", "4d6"),
        ("(Level)d6kh(STR)", "4d6kh3"),
        ("1dLevel", "1d4"),
        ("5d10>=Level", "5d10>=4"),
        ("2*longsword", "2*(1d20+3+2)"),
        ("1d4-longsword", "1d4-(1d20+3+2)"),
        ("fireball/2", "floor(8d6/2)"),
        ("1d20+3 STR save", "1d20+3"),
    ],
)
def test_a_name_stands_where_a_number_or_a_roll_can(token, expression):
    assert one(token, SHEET).expression == expression


def test_a_named_roll_takes_advantage_and_a_target_and_is_labelled_by_its_name():
    roll = one("LONGSWORD adv vs 15", SHEET)

    assert (roll.expression, roll.label, roll.target.number) == ("2d20kh1+3+2", "longsword", 15)
    assert roll.reading == "2d20kh1 + 3 [STR] + 2"


def test_a_named_roll_brings_its_own_target_and_its_own_list():
    assert one("sanity", SHEET).target == (45, "<=", "vs <=45")
    assert [roll.expression for roll in parse("2#full attack", SHEET)] == ["1d20+3+2", "1d8+3"] * 2
    assert "two targets" in refusal("sanity vs 3", SHEET).message
    assert "stand alone" in refusal("full attack+1", SHEET).message


def test_a_name_is_a_target_only_when_no_word_follows_it():
    assert one("1d100 vs Spot Hidden", SHEET).target.number == 45
    assert one("1d20 vs Dex save", SHEET).target is None


def test_a_later_label_does_not_swallow_a_named_roll():
    assert [roll.label for roll in parse("2*longsword, Damage: 1d6", SHEET)] == [None, "Damage"]


def test_a_name_without_its_plus_is_a_label_and_says_so():
    assert one("1d20 STR", SHEET).notes == ("STR is only a label here. To add it, write +STR.",)


def test_a_misspelt_name_is_offered_as_it_is_on_the_sheet():
    assert [fix.label for fix in refusal("longswrod adv", SHEET).fixes] == ["longsword adv"]


def test_a_changed_sheet_changes_the_roll():
    assert [one("1d20+STR", {"STR": number}).expression for number in (1, 2)] == ["1d20+1", "1d20+2"]


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ({"hit": "1d4+miss", "miss": "hit"}, "hit leads back to itself"),
        ({"hit": "4d6r1"}, "In hit: r rerolls"),
        ({"hit": "1+" * 300 + "1"}, "600 characters"),
        ({"hit": 10**5000}, "too large"),
        ({"hit": "a0+a0"} | {f"a{n}": f"a{n + 1}+a{n + 1}" for n in range(8)} | {"a8": "1d6"}, "20 named rolls"),
        ({"hit": "a0"} | {f"a{n}": f"a{n + 1}" for n in range(500)}, "10 deep"),
    ],
    ids=["loop", "disputed", "long", "huge", "doubling", "deep"],
)
def test_a_fault_in_the_sheet_is_shown_at_the_name(sheet, reason):
    refused = refusal("1d20+hit", sheet)

    assert reason in refused.message
    assert refused.span == (5, 8)
