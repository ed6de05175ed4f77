"""Connections, transactions and migrations, with the same meaning on SQLite and PostgreSQL."""

import fcntl
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from flask import Flask
from gevent.monkey import get_original
from sqlalchemy import Executable, Row, Select, bindparam, event, inspect, select, text
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import make_transient_to_detached
from sqlalchemy.orm.util import identity_key

from pbp.config import SHIPPED, Misconfigured
from pbp.models import Base, db, now

Model = TypeVar("Model", bound=Base)
AnyRow = Row[*tuple[Any, ...]]

# SQLite waits for its write lock without yielding, so a process must never wait there for one of its own requests.
_sqlite_writer = threading.Lock()
PATIENCE = 10
# Seconds. A wait this short may hold up the whole process, as making a page or two does.
ONE_WRITE = 0.01
_blocking_sleep = get_original("time", "sleep")
_SERVER_LOCK = text("SELECT pg_advisory_xact_lock(7365232)")


def connect(app: Flask, url: str) -> None:
    # With IMMEDIATE, reads run outside a transaction and the first write takes the lock: READ COMMITTED, in effect.
    sqlite = {"connect_args": {"isolation_level": "IMMEDIATE", "timeout": 20}, "max_overflow": -1}
    # Left alone, a connection to a machine that has gone silent is waited on for a quarter of an hour or more.
    patience = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}
    postgresql = {"connect_args": patience, "max_overflow": 3, "pool_pre_ping": True, "pool_timeout": 10}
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
def _turn_to_write() -> Iterator[None]:
    """SQLite's own wait for another process sleeps for ever longer and serves nobody meanwhile. This one yields.

    It is only good manners: SQLite's lock still decides, so the wait may give up.
    """
    with _sqlite_writer:
        folder = os.open(sqlite_path().parent, os.O_RDONLY)
        try:
            began = time.monotonic()
            while not _lock_folder(folder) and (waited := time.monotonic() - began) < PATIENCE:
                # gevent sleeps for a millisecond at least, which would leave the lock idle for half of a post's time.
                (_blocking_sleep if waited < ONE_WRITE else time.sleep)(0.0002)
            yield
        finally:
            # gevent puts off closing until this request ends, and the lock would be held all that while.
            fcntl.flock(folder, fcntl.LOCK_UN)
            os.close(folder)


def _lock_folder(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def transaction() -> Iterator[None]:
    with _turn_to_write() if on_sqlite() else nullcontext():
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
            current = MigrationContext.configure(db.session.connection()).get_current_revision()
            known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
            if current and current not in known:
                raise Misconfigured(f"This database is from a newer pbp (schema {current}). Upgrade pbp to open it.")
            if current and current != known[0] and on_sqlite():
                _back_up_before(known[0])
            command.upgrade(config, "head")
    except DatabaseError as error:
        raise Misconfigured(f"Cannot open the database: {error.orig}") from error


def _back_up_before(revision: str) -> None:
    copy = sqlite_path().with_name(f"{sqlite_path().stem}-before-{revision}-{now():%Y%m%d}.sqlite3")
    try:
        copy_sqlite(sqlite_path(), copy)
    except (OSError, sqlite3.Error) as error:
        raise Misconfigured(f"The database was not upgraded, because it could not be backed up: {error}") from error


def sqlite_path() -> Path:
    return Path(db.engine.url.database or "")


@contextmanager
def private_file(target: Path) -> Iterator[Path]:
    """Gives a file to fill, which becomes `target` if all goes well. So that is its owner's alone, and never short."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".pbp-") as folder:
        part = Path(folder) / "part"
        part.touch(mode=0o600)
        yield part
        part.replace(target)


def copy_sqlite(source: Path, target: Path) -> None:
    """A consistent copy, in one file, of a database that may be in use."""
    with (
        private_file(target) as part,
        closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True, timeout=20)) as reading,
        closing(sqlite3.connect(part)) as writing,
    ):
        reading.backup(writing)
        writing.execute("PRAGMA journal_mode=DELETE")


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside it all see one moment, and hold up no writer."""
    db.session.commit()
    db.session.execute(text("BEGIN" if on_sqlite() else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    db.session.expire_all()
    db.session.info["snapshot"] = True
    try:
        yield
    finally:
        del db.session.info["snapshot"]
        db.session.rollback()


def add(row: Model) -> Model:
    db.session.add(row)
    db.session.flush()
    return row


def insert(*rows: Base) -> None:
    """As `add`, for new rows that have their keys, in half the time. It flushes nothing else."""
    connection = db.session.connection()
    for row in rows:
        values = {name: value for name, value in vars(row).items() if not name.startswith("_")}
        stored: Any = connection.execute(_insertion(type(row)), values).last_inserted_params()
        # Fills in the defaults and the nulls, which would otherwise be read back one row at a time.
        vars(row).update(dict.fromkeys(row.__table__.c.keys()), **stored)
        make_transient_to_detached(row)
    db.session.add_all(rows)


def get(model: type[Base], key: str) -> Any:
    """As `session.get`, which builds its statement anew each time."""
    held = db.session.identity_map.get(identity_key(model, key))
    if held is not None and not inspect(held).expired:
        return held
    return db.session.scalar(_by_id(model), {"id": key})


@cache
def _insertion(model: type[Base]) -> Executable:
    return sqlalchemy.insert(model)


@cache
def _by_id(model: Any) -> Select[Any]:
    return select(model).where(model.id == bindparam("id"))


def fetch(statement: Executable, parameters: dict[str, Any] | None = None) -> Sequence[AnyRow]:
    """Plain rows, for reads that need no objects."""
    return db.session.connection().execute(statement, parameters).all()


def release() -> None:
    """Hands the connection back before a long wait. Objects that are loaded stay readable."""
    if "snapshot" not in db.session.info:
        db.session.commit()
