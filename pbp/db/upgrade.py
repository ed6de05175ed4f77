"""Bringing a database up to the newest schema."""

import sqlite3

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DatabaseError

from pbp.config import SHIPPED, Misconfigured
from pbp.db.engine import on_sqlite, sqlite_path
from pbp.db.files import copy_sqlite
from pbp.db.session import lock_server, transaction
from pbp.models import db, now


def migrate() -> None:
    """Creates the tables or upgrades them, in one transaction. A SQLite database is backed up before an upgrade."""
    config = Config()
    config.set_main_option("script_location", str(SHIPPED / "migrations").replace("%", "%%"))
    try:
        with transaction():
            lock_server()
            config.attributes["connection"] = db.session.connection()
            current = MigrationContext.configure(db.session.connection()).get_current_revision()
            known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
            if current and current not in known:
                raise Misconfigured(f"This database is from a newer pbp (schema {current}). Upgrade pbp to open it.")
            newest = known[0]
            if current and current != newest and on_sqlite():
                _back_up_before(newest)
            command.upgrade(config, "head")
    except DatabaseError as error:
        raise Misconfigured(f"Cannot open the database: {error.orig}") from error


def _back_up_before(revision: str) -> None:
    copy = sqlite_path().with_name(f"{sqlite_path().stem}-before-{revision}-{now():%Y%m%d}.sqlite3")
    try:
        copy_sqlite(sqlite_path(), copy)
    except (OSError, sqlite3.Error) as error:
        raise Misconfigured(f"The database was not upgraded, because it could not be backed up: {error}") from error
