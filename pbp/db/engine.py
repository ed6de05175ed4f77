"""Connecting to SQLite or PostgreSQL."""

import sqlite3
from pathlib import Path

from flask import Flask
from sqlalchemy import event

from pbp.models import db


def connect(app: Flask, url: str) -> None:
    """Gives the application its database."""
    options = _sqlite_options() if url.startswith("sqlite") else _postgresql_options()
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {"hide_parameters": True, "pool_use_lifo": True, **options}
    db.init_app(app)
    with app.app_context():
        if on_sqlite():
            event.listen(db.engine, "connect", _set_pragmas)


def _sqlite_options() -> dict[str, object]:
    # With IMMEDIATE, reads run outside a transaction and the first write takes the lock: READ COMMITTED, in effect.
    return {"connect_args": {"isolation_level": "IMMEDIATE", "timeout": 20}, "max_overflow": -1}


def _postgresql_options() -> dict[str, object]:
    # Left alone, a connection to a machine that has gone silent is waited on for a quarter of an hour or more.
    timeouts = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}
    return {"connect_args": timeouts, "max_overflow": 3, "pool_pre_ping": True, "pool_timeout": 10}


def _set_pragmas(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def on_sqlite() -> bool:
    """Whether the database is SQLite. Otherwise it is PostgreSQL."""
    return db.engine.dialect.name == "sqlite"


def sqlite_path() -> Path:
    """The file that holds the SQLite database."""
    return Path(db.engine.url.database or "")
