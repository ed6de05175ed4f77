"""Transactions, locks and reading rows."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from gevent.monkey import get_original
from sqlalchemy import Executable, Row, text

from pbp.db.engine import on_sqlite, sqlite_path
from pbp.models import Base, db

Model = TypeVar("Model", bound=Base)
AnyRow = Row[*tuple[Any, ...]]

# SQLite waits for its write lock without yielding, so a process must never wait there for one of its own requests.
_sqlite_writer = threading.Lock()
LOCK_TIMEOUT_SECONDS = 10
# Seconds. A wait this short may hold up the whole process, as making a page or two does.
BLOCKING_WAIT_SECONDS = 0.01
_blocking_sleep = get_original("time", "sleep")
_SERVER_LOCK = text("SELECT pg_advisory_xact_lock(7365232)")


def lock_server() -> None:
    """Makes this transaction the only one of its sort, for the few writes that no campaign's lock covers."""
    db.session.execute(text("BEGIN IMMEDIATE") if on_sqlite() else _SERVER_LOCK)


@contextmanager
def _sqlite_write_lock() -> Iterator[None]:
    """SQLite's own wait for another process sleeps for ever longer and serves nobody meanwhile. This one yields.

    It is only good manners: SQLite's lock still decides, so the wait may give up.
    """
    with _sqlite_writer:
        folder = os.open(sqlite_path().parent, os.O_RDONLY)
        try:
            began = time.monotonic()
            while not _lock_folder(folder) and (waited := time.monotonic() - began) < LOCK_TIMEOUT_SECONDS:
                # gevent sleeps for a millisecond at least, which would leave the lock idle for half of a post's time.
                (_blocking_sleep if waited < BLOCKING_WAIT_SECONDS else time.sleep)(0.0002)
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
    with _sqlite_write_lock() if on_sqlite() else nullcontext():
        try:
            yield
            db.session.commit()
        except BaseException:
            db.session.rollback()
            raise


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside it all see one moment, and hold up no writer."""
    db.session.commit()
    db.session.execute(text("BEGIN" if on_sqlite() else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    db.session.expire_all()
    try:
        yield
    finally:
        db.session.rollback()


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
