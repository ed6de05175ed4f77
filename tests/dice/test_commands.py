import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pbp.cli import main


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_roll_prints_json_with_draws_as_the_ledger_has_them():
    result = run("roll", "Hit: 1d20+5 DC 15, 1dF+1d3", "--faces=10,-1,3", "--json")

    assert json.loads(result.stdout) == {
        "rolls": [
            {"expression": "1d20+5", "label": "Hit", "draws": [[20, 10]], "total": 15, "success": True},
            {"expression": "1dF+1d3", "label": None, "draws": [[3, 1], [3, 3]], "total": 2, "success": None},
        ]
    }


def test_roll_shows_the_reading_the_dice_and_the_verdict():
    assert run("roll", "[[Hit: 1d20+5 adv vs AC 18]]", "--faces", "4, 20").stdout.splitlines() == [
        "Hit: 2d20kh1 + 5 vs AC 18",
        "  2d20kh1: (4) 20",
        "  20 + 5 = 25  Success.  Natural 20.",
    ]
    assert "2 successes" in run("roll", "3d6>=4", "--faces=4,5,1").stdout


def test_roll_throws_every_face_when_none_are_given():
    (roll,) = json.loads(run("roll", "1000d6", "--json").stdout)["rolls"]

    assert {face for _, face in roll["draws"]} == {1, 2, 3, 4, 5, 6}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["roll", "4d6r1", "--json"], "Try: 4d6ro1"),
        (["roll", "-d20"], "Try: 1d20 dis"),
        (["odds", "-d20", "--json"], "Try: 1d20 dis"),
        (["roll", ""], "no dice"),
        (["roll", "1d6\udcff"], "invisible"),
        (["roll", "2d6", "--faces=1"], "Too few faces"),
        (["roll", "2d6", "--faces="], "Too few faces"),
        (["roll", "2d6", "--faces=1,2,3"], "Too many faces"),
        (["roll", "2d6", "--faces=1,7"], "no face 7"),
        (["roll", "1dF", "--faces=2"], "no face 2"),
        (["roll", "2d6", "--faces=1;2"], "whole numbers"),
    ],
)
def test_a_refusal_exits_2_with_its_reason_on_standard_error(arguments, reason):
    result = run(*arguments)

    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


def test_odds_prints_json():
    assert json.loads(run("odds", "-1d4!, 2d6", "--json").stdout) == {
        "rolls": [
            {"expression": "-1d4!", "min": None, "max": -1, "mean": pytest.approx(-10 / 3)},
            {"expression": "2d6", "min": 2, "max": 12, "mean": 7},
        ]
    }


def test_odds_draws_a_histogram_that_fits_a_screen():
    assert run("odds", "2d2", "vs", ">=3").stdout.splitlines() == [
        "2d2 vs >=3",
        "  min 2, max 4, mean 3, chance of success 75.00%",
        "  2  25.00% " + "█" * 20,
        "  3  50.00% " + "█" * 40,
        "  4  25.00% " + "█" * 20,
    ]
    assert len(run("odds", "5d100").stdout.splitlines()) < 45
    assert "too large" in run("odds", "1000d1000").stdout


def test_the_commands_load_no_web_framework_and_no_database():
    command = [sys.executable, "-X", "importtime", "-m", "pbp", "odds", "4d6kh3"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "pbp.dice" in imports
    assert "flask" not in imports
    assert "sqlalchemy" not in imports
