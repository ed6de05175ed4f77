import pytest

from pbp import proof
from tests.support.games import awry_table, fairy_table


@pytest.fixture
def awry(app):
    return awry_table(app)


@pytest.fixture
def fairy(app):
    return fairy_table(app)


@pytest.fixture
def faces(monkeypatch):
    """Loads the dice, so that a ledger made with this does not verify."""
    loaded = []
    monkeypatch.setattr(proof, "faces", lambda _signature: lambda _sides: loaded.pop(0))
    return lambda *values: loaded.extend(values)
