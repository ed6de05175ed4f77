"""Connections, transactions and migrations, with the same meaning on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from flask import Flask
from sqlalchemy import Executable, Row, event, text
from sqlalchemy.exc import OperationalError

from pbp.config import SHIPPED, Misconfigured
from pbp.models import Base, db

Model = TypeVar("Model", bound=Base)
AnyRow = Row[*tuple[Any, ...]]

# SQLite waits for its write lock without yielding, so a process must never wait there for one of its own requests.
_sqlite_writer = threading.Lock()
_SERVER_LOCK = text("SELECT pg_advisory_xact_lock(7365232)")


def connect(app: Flask, url: str) -> None:
    # With IMMEDIATE, reads run outside a transaction and the first write takes the lock: READ COMMITTED, in effect.
    sqlite = {"connect_args": {"isolation_level": "IMMEDIATE", "timeout": 20}, "max_overflow": -1}
    postgresql = {"max_overflow": 3, "pool_pre_ping": True}
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
        "hide_parameters": True,
        "pool_use_lifo": True,
        **(sqlite if url.startswith("sqlite") else postgresql),
    }
    db.init_app(app)
    with app.app_context():
        if on_sqlite():
            event.listen(db.engine, "connect", _set_pragmas)


def _set_pragmas(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def on_sqlite() -> bool:
    return db.engine.dialect.name == "sqlite"


def lock_server() -> None:
    """Makes this transaction the only one of its sort, for the few writes that no campaign's lock covers."""
    db.session.execute(text("BEGIN IMMEDIATE") if on_sqlite() else _SERVER_LOCK)


@contextmanager
def transaction() -> Iterator[None]:
    with _sqlite_writer if on_sqlite() else nullcontext():
        try:
            yield
            db.session.commit()
        except BaseException:
            db.session.rollback()
            raise


def migrate() -> None:
    config = Config()
    config.set_main_option("script_location", str(SHIPPED / "migrations").replace("%", "%%"))
    try:
        with transaction():
            lock_server()
            config.attributes["connection"] = db.session.connection()
            command.upgrade(config, "head")
    except CommandError as error:
        raise Misconfigured(f"This database is from a newer pbp. Upgrade pbp to open it. ({error})") from error
    except OperationalError as error:
        raise Misconfigured(f"Cannot open the database: {error.orig}") from error


def add(row: Model) -> Model:
    db.session.add(row)
    db.session.flush()
    return row


def fetch(statement: Executable, parameters: dict[str, Any] | None = None) -> Sequence[AnyRow]:
    """Plain rows, for reads that need no objects."""
    return db.session.connection().execute(statement, parameters).all()


def release() -> None:
    """Hands the connection back before a long wait. Objects that are loaded stay readable."""
    db.session.commit()
