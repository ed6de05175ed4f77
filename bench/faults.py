"""Runs the fault tests in their full form, on SQLite and PostgreSQL, and prints what each saw.

    python -m bench.faults [pytest's options, such as -k 100_kills]

The test suite runs them with small counts, and leaves out those that are marked `full`.
Each starts servers and databases of its own, on loopback. The full disk is a small tmpfs, which only root may mount.
"""

import os
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    os.environ["FAULTS"] = "full"
    tests = Path(__file__).resolve().parents[1] / "tests" / "faults"
    # An empty -m takes back the project's "not full".
    options = ["-m", "", "--verbose", "--capture=no", "--show-capture=no", "--tb=short"]
    sys.exit(pytest.main([str(tests), *options, *sys.argv[1:]]))
