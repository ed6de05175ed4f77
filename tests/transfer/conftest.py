import pytest

from pbp.transfer.importing import jobs


@pytest.fixture(autouse=True)
def quick_to_notice(monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.01)
