"""What the tests of deleting, merging and making private look at."""

from sqlalchemy import delete

from pbp.db.session import transaction
from pbp.models import Base, db
from pbp.models.campaigns import Transfer
from pbp.transfer import tables
from tests.support.outbox import drain
from tests.transfer.chats import imported


def log(person, table):
    return [line["act"] for line in person.api("GET", f"{table.path}/log")["lines"]]


def rolls(person, table):
    return sorted(roll["seq"] for roll in person.api("GET", f"{table.path}/rolls")["rolls"])


def names(person, table):
    return [each["name"] for each in person.api("GET", f"{table.path}/characters")["characters"]]


def catch_up(table):
    """Does the work that a write leaves for the background."""
    with table.app.app_context():
        drain()


def awaited(person, table, scene=None):
    catch_up(table)
    waits = person.api("GET", f"/scenes/{scene or table.scene}/waiting")["waits"]
    return [(wait["kind"], wait["name"]) for wait in waits if wait["state"] == "open"]


def assert_imports(table):
    """Exports the campaign, deletes it, and imports it again, which verifies its ledger."""
    archive = table.gm.call("GET", f"{table.path}/export").data
    table.gm.api("POST", f"{table.path}/delete", name="The Lantern Road")
    status = imported(table.gm, archive)
    with table.app.app_context(), transaction():
        db.session.execute(delete(Transfer))
    assert status["state"] == "done", status["message"]


def columns_naming(name):
    """The columns that name a row of that table, each with whether a foreign key says so."""
    columns = (column for table in Base.metadata.sorted_tables for column in table.c)
    return {str(column): bool(column.foreign_keys) for column in columns if tables.target(column) == name}
