"""A draft that the first release saved is kept, and gets what it needs to be posted only once."""

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, select

from pbp import config
from pbp.app import create_app
from pbp.models import SavedDraft, db
from tests.transfer.test_upgrading_imports import insert


def test_an_upgrade_gives_saved_words_an_id_and_the_present_clock(new_database):
    settings = config.load({"DATABASE_URL": new_database()})
    engine = create_engine(settings.database_url)
    alembic = Config()
    schema = MetaData()
    alembic.set_main_option("script_location", str(config.SHIPPED / "migrations"))
    with engine.begin() as connection:
        alembic.attributes["connection"] = connection
        command.upgrade(alembic, "0001")
        schema.reflect(connection, only=lambda name, _: not name.startswith("search"))
        insert(connection, schema.tables, "campaigns", id="game", clock=41)
        insert(connection, schema.tables, "members", id="wren", campaign_id="game")
        insert(connection, schema.tables, "scenes", id="road", campaign_id="game")
        for thread, text in (("", "Wren waits."), ("a", "Wren answers."), ("b", "")):
            insert(
                connection, schema.tables, "saved_drafts", scene_id="road", member_id="wren", thread=thread, text=text
            )
    engine.dispose()

    with create_app(settings).app_context():
        columns = select(SavedDraft.text, SavedDraft.draft_id, SavedDraft.clock).order_by(SavedDraft.thread)
        drafts = db.session.execute(columns).all()
        db.session.close()
        db.engine.dispose()
    assert drafts == [("Wren waits.", "road", 41), ("Wren answers.", "roada", 41), ("", "", 0)]
