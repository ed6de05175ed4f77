"""What docs/ledger.md tells a reader to type really works."""

import re
import subprocess
from pathlib import Path

from pbp.proof import openssl_script
from tests.proof.host import CAMPAIGN, CASES, Host, run

PAGE = (Path(__file__).parents[2] / "docs" / "ledger.md").read_text(encoding="utf-8")
EXAMPLE, COMMANDS, PRINTED = re.findall(r"```\w+\n(.*?)```", PAGE.split("## Check one roll by hand")[1], re.S)[:3]


def by_hand(values, folder):
    return subprocess.run(["sh", "-c", values + COMMANDS], cwd=folder, capture_output=True, text=True).stdout


def test_the_example_prints_what_the_page_says(tmp_path):
    assert by_hand(EXAMPLE, tmp_path) == PRINTED


def test_a_rolls_page_gives_the_same_commands():
    assert openssl_script.COMMANDS == COMMANDS


def test_openssl_refuses_the_example_with_another_modifier(tmp_path):
    assert "Verification failure" in by_hand(EXAMPLE.replace("2d6+3", "2d6+4"), tmp_path)


def test_openssl_agrees_with_a_roll_signed_here(tmp_path):
    host = Host()
    roll = host[host.post("9d20+1d1000000")]
    sides = " ".join(str(sides) for sides, _ in roll["draws"])
    values = {name: roll[name] for name in ("member", "nonce", "index", "expression", "signature")}
    values |= {"campaign": CAMPAIGN, "public_key": host.key.public_key, "dice": sides}
    printed = by_hand("".join(f"{name}='{value}'\n" for name, value in values.items()), tmp_path)
    assert printed.splitlines() == ["Verified OK", *(f"d{sides}: {face}" for sides, face in roll["draws"])]


def test_the_sample_verdict_is_what_the_command_prints():
    assert run(CASES / "good-sealed.jsonl").stdout in PAGE
