import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from pbp.app import create_app
from pbp.config import Misconfigured
from pbp.db.campaign_tables import audience_columns
from pbp.db.engine import on_sqlite
from pbp.db.session import transaction
from pbp.models import Base, db


def has_a_model(name, *_):
    return not (name or "").startswith(("search_index", "tallies"))


def execute(app, statement):
    with app.app_context(), transaction():
        result = db.session.execute(text(statement))
        return result.scalar() if result.returns_rows else None


def test_the_migrations_make_the_tables_that_the_models_describe(app):
    with app.app_context():
        options = {"compare_server_default": True, "include_name": has_a_model}
        context = MigrationContext.configure(db.session.connection(), opts=options)
        assert compare_metadata(context, Base.metadata) == []


def test_a_column_is_found_to_hold_an_audience_by_its_declaration():
    tables = Base.metadata.tables
    assert audience_columns(tables["rolls"]) == {"audience", "held_for"}
    assert audience_columns(tables["waits"]) == {"audience", "done_for"}
    assert audience_columns(tables["posts"]) >= {"circle", "insiders", "past_readers"}
    assert audience_columns(tables["invites"]) == set()


def test_a_database_from_a_newer_release_is_refused_and_left_alone(make_app):
    app = make_app()
    execute(app, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Misconfigured, match="from a newer pbp"):
        create_app(app.config["PBP"])
    assert execute(app, "SELECT version_num FROM alembic_version") == "9999"


def test_the_database_refuses_to_change_a_ledger(app, table):
    table.player.post(table.scene, "[[1d20]]")
    before = table.ledger()
    with app.app_context():
        wholesale = "INSERT OR REPLACE INTO entries SELECT * FROM entries" if on_sqlite() else "TRUNCATE entries"
    for statement in ("UPDATE entries SET body = '{}'", "DELETE FROM entries WHERE kind = 'roll'", wholesale):
        with pytest.raises(DBAPIError, match="append-only"):
            execute(app, statement)
    assert table.ledger() == before


def test_a_ledger_goes_with_its_campaign_and_no_other_does(app, table):
    table.player.post(table.scene, "[[1d20]]")
    other = table.gm.api("POST", "/campaigns", name="Another road")["id"]
    execute(app, f"DELETE FROM campaigns WHERE id = '{table.id}'")
    for name in ("entries", "keys", "rolls", "posts"):
        assert execute(app, f"SELECT count(*) FROM {name} WHERE campaign_id = '{table.id}'") == 0
    assert execute(app, f"SELECT count(*) FROM entries WHERE campaign_id = '{other}'") == 1
