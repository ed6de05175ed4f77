"""Receipts for forms, by which every server process can tell a repeat from a first sending."""

import logging
from datetime import timedelta

from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import IntegrityError, SQLAlchemyError

from pbp.db.session import AnyRow, fetch, release, transaction
from pbp.models import Receipt, db, now

# Longer than a reset link lasts, so that reloading the page that shows one never replaces it.
MAX_AGE = timedelta(days=3)

log = logging.getLogger(__name__)


def claim(digest: str) -> bool:
    """Starts a receipt with no answer, and prunes old ones. Returns false if this one exists already."""
    try:
        with transaction():
            db.session.execute(delete(Receipt).where(Receipt.created_at < now() - MAX_AGE))
            db.session.execute(insert(Receipt).values(digest=digest))
    except IntegrityError:
        return False
    return True


def find(digest: str) -> AnyRow | None:
    """Reads a receipt as it stands now. Keeps no connection, since the caller may be about to wait."""
    rows = fetch(select(Receipt.answer, Receipt.created_at).where(Receipt.digest == digest))
    release()
    return rows[0] if rows else None


def store_answer(digest: str, answer: bytes | None) -> None:
    """Keeps the answer or, with none, gives up the claim. An outage here must not spoil an answer that is ready."""
    try:
        if answer is None:
            discard(digest)
        else:
            with transaction():
                db.session.execute(update(Receipt).where(Receipt.digest == digest).values(answer=answer))
    except SQLAlchemyError as error:
        log.warning("Cannot settle a form's receipt: %s", getattr(error, "orig", error))


def discard(digest: str) -> None:
    """Deletes a receipt, so that the same form can be sent afresh."""
    with transaction():
        db.session.execute(delete(Receipt).where(Receipt.digest == digest))
