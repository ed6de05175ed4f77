"""What the first release's imports gave away is taken back when its database is upgraded."""

from datetime import datetime

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, select

from pbp import config
from pbp.app import create_app
from pbp.models import db

THEN, IMPORTED, LATER = (datetime.fromisoformat(f"{year}-03-09") for year in (2024, 2025, 2026))
DESCRIPTION = "the-road: A marsh.\ngm-notes: The duke is [the] lich.\nSo is his cat.\nooc: Chat here."
BLANKS = {str: "", int: 0, bool: False, dict: {}, datetime: THEN}


def insert(connection, tables, name, /, **values):
    required = (column for column in tables[name].c if not column.nullable)
    blank = {column.name: BLANKS.get(column.type.python_type, {}) for column in required}
    connection.execute(tables[name].insert(), blank | values)


def fill(add):
    """A Discord game as that release imported it, a game that was never imported, and the rest of `transfers`."""
    for campaign in ("imported", "native"):
        add("campaigns", id=campaign, description=DESCRIPTION)
    here = {"campaign_id": "imported"}
    add("members", id="gm", name="Host", role="gm", **here)
    for name in ("Wren", "Lich", "Tam"):
        add("members", id=name, name=name, role="player", unclaimed=True, left_at=IMPORTED, **here)
        add("characters", id=name, name=name, member_id=name, **here)
    add("characters", id="New", name="New", member_id="gm", created_at=LATER, **here)
    add("scenes", id="elsewhere", campaign_id="native", title="gm-notes", private=True)
    for scene, title, private, speaker in [
        ("road", "the-road", False, "Wren"),
        ("ooc", "ooc", False, "Wren"),
        ("notes", "Renamed", True, "Lich"),
        ("vault", "vault", True, "Lich"),
        ("plots", "vault › plots", False, "Tam"),
        ("shown", "vault › shown", False, "Wren"),
    ]:
        add("scenes", id=scene, title=title, private=private, **here)
        by = {"member_id": speaker, "character_id": speaker, "speaker": speaker}
        add("posts", id=scene, scene_id=scene, audience="*", audience_limit="*", **by, **here)
    add("seats", scene_id="vault", member_id="Lich")
    by = {"member_id": "gm", "audience": "*", "created_at": IMPORTED, **here}
    add("log_lines", id="import", act="imported the campaign from Discord", **by)
    add("log_lines", id="reveal", act="revealed the scene to everyone", scene_id="shown", **by)
    add("log_lines", id="Lich", act="handed the place of Lich to Host", **by)
    add("log_lines", id="Wren", act="handed the place of Wren to Host", **by)
    scenes = [{"id": "notes", "title": "gm-notes"}]
    for name, state in (("imported", "done"), ("deleted", "done"), ("cancelled", "failed")):
        summary = {"campaign": name, "scenes": scenes}
        add("transfers", id=name, state=state, summary=summary, choices={"name": name})


@pytest.fixture
def upgraded(new_database):
    """Reads columns of the upgraded database."""
    settings = config.load({"DATABASE_URL": new_database()})
    engine, alembic, schema = create_engine(settings.database_url), Config(), MetaData()
    alembic.set_main_option("script_location", str(config.SHIPPED / "migrations"))
    with engine.begin() as connection:
        alembic.attributes["connection"] = connection
        command.upgrade(alembic, "0001")
        schema.reflect(connection, only=lambda name, _: not name.startswith("search"))
        fill(lambda table, **values: insert(connection, schema.tables, table, **values))
    engine.dispose()
    with create_app(settings).app_context():
        yield lambda table, *names: db.session.execute(select(db.metadata.tables[table].c[names])).all()
        db.session.close()
        db.engine.dispose()


def test_an_upgrade_takes_back_what_imports_gave_away(upgraded):
    assert dict(upgraded("campaigns", "id", "description")) == {
        "imported": "the-road: A marsh.\nooc: Chat here.",
        "native": DESCRIPTION,
    }
    topic = {"v": 1, "body": ["gm-notes: The duke is \\[the\\] lich.\nSo is his cat."]}
    assert upgraded("notes", "campaign_id", "gm_only", "document") == [("imported", True, topic)]

    assert {scene for scene, private in upgraded("scenes", "id", "private") if not private} == {"road", "ooc", "shown"}
    assert {member for scene, member in upgraded("seats", "scene_id", "member_id") if scene == "plots"} == {
        "Lich",
        "Tam",
    }
    assert {name for name, unlisted in upgraded("characters", "name", "unlisted") if unlisted} == {"Lich", "Tam"}
    assert [line for line, audience in upgraded("log_lines", "id", "audience") if audience != "*"] == ["Lich"]

    transfers = {
        name: (bool(summary), choices) for name, summary, choices in upgraded("transfers", "id", "summary", "choices")
    }
    assert transfers == {"imported": (True, {"name": "imported"}), "cancelled": (False, {})}
