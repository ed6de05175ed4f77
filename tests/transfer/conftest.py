import pytest
from sqlalchemy import delete

from pbp.database import transaction
from pbp.models import db
from pbp.models.campaigns import Transfer
from pbp.transfer import jobs
from tests.support.cast import Person


@pytest.fixture(autouse=True)
def quick_to_notice(monkeypatch):
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.01)


@pytest.fixture
def host(app):
    """Somebody who imports."""
    yield Person(app, "Host")
    with app.app_context(), transaction():
        db.session.execute(delete(Transfer))
