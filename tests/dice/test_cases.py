import pytest

from pbp.dice import odds, parse, parse_canonical
from tests.dice.support import CASES, refusal, throw_all

VALID = [pytest.param(case, id=case["expr"]) for case in CASES if "error" not in case]
REFUSED = [pytest.param(case, id=case["expr"]) for case in CASES if "error" in case]


@pytest.mark.parametrize("case", VALID)
def test_a_token_gives_its_total_and_so_does_its_canonical_form(case):
    rolls = parse(case["expr"])
    results = throw_all(rolls, case["faces"])
    replayed = throw_all([parse_canonical(roll.expression) for roll in rolls], case["faces"])

    assert [result.total for result in results] == case.get("totals", [case["total"]])
    assert [result.total for result in replayed] == [result.total for result in results]
    assert rolls[0].label == case.get("label")
    assert rolls[0].counts == (case.get("kind") == "successes")
    assert (rolls[0].target and rolls[0].target.number) == case.get("target")
    assert results[0].success == case.get("success")


@pytest.mark.parametrize("case", VALID)
def test_a_token_has_its_range_and_mean(case):
    found = [odds(roll) for roll in parse(case["expr"])]

    for end in ("min", "max"):
        ends = [getattr(each, end) for each in found]
        assert (None if None in ends else sum(ends)) == case[end]
    assert sum(each.mean for each in found) == pytest.approx(case["mean"], abs=1e-9)


@pytest.mark.parametrize("case", REFUSED)
def test_a_disputed_or_broken_token_is_refused_with_its_rewrites(case):
    refused = refusal(case["expr"])

    assert 0 <= refused.span[0] < refused.span[1] <= len(case["expr"])
    if "suggest" in case:
        assert [fix.label for fix in refused.fixes] == case["suggest"]
        assert [fix.apply(case["expr"]) for fix in refused.fixes] == case["suggest"]
