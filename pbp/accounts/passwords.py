"""Hashing and checking passwords, and throttling those who guess at them."""

import unicodedata
from datetime import timedelta

from sqlalchemy import delete, func, select
from werkzeug.security import check_password_hash, generate_password_hash

from pbp import text
from pbp.accounts.queries import find_user
from pbp.db.pacing import run_in_thread
from pbp.db.session import add, lock_server, transaction
from pbp.errors import Refusal, Throttled
from pbp.models import SignInAttempt, User, db, now
from pbp.models.accounts import name_key, token_digest

MIN_LENGTH = 8
MAX_LENGTH = 500

# Wrong passwords allowed in the window. One stranger's guesses at a name do not lock its owner out.
WINDOW = timedelta(minutes=15)
MAX_FOR_NAME_FROM_ADDRESS = 8
MAX_FOR_NAME = 20
MAX_FROM_ADDRESS = 40


def hash_password(password: str) -> str:
    """Checks a new password's length, and returns its hash. It is slow, so call it outside a transaction."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Refusal(f"A password needs {MIN_LENGTH} to {MAX_LENGTH} characters.", field="password")
    return run_in_thread(generate_password_hash, _normalised(password))


def authenticate(name: str, password: str, address: str | None) -> User | None:
    """Returns the account that has this name and password, or None. With no address, it is not throttled.

    The attempt is committed before the slow check and cleared after it, so that guesses sent at once all count.
    """
    name_digest = token_digest(name_key(name))
    if address:
        _count_attempt(name_digest, address)
    user = find_user(name.strip())
    if user is None:
        # Takes as long as a real check, so that the delay does not tell which names exist.
        run_in_thread(generate_password_hash, "")
        return None
    if not run_in_thread(check_password_hash, user.password_hash, _normalised(password)):
        return None
    with transaction():
        db.session.execute(delete(SignInAttempt).filter_by(name_digest=name_digest, address=address))
    return user


def _count_attempt(name_digest: str, address: str) -> None:
    """Stores an attempt at a password, or raises `Throttled` if the name or the address has had too many."""
    for_name = SignInAttempt.name_digest == name_digest
    from_address = SignInAttempt.address == address
    counts = select(
        func.count().filter(for_name & from_address).label("for_name_from_address"),
        func.count().filter(for_name).label("for_name"),
        func.count().filter(from_address).label("from_address"),
    ).where(for_name | from_address)
    with transaction():
        lock_server()
        db.session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < now() - WINDOW))
        made = db.session.execute(counts).one()
        if (
            made.for_name_from_address >= MAX_FOR_NAME_FROM_ADDRESS
            or made.for_name >= MAX_FOR_NAME
            or made.from_address >= MAX_FROM_ADDRESS
        ):
            raise Throttled("Too many wrong passwords. Wait 15 minutes, or ask the admin for a reset link.")
        add(SignInAttempt(name_digest=name_digest, address=address))


def _normalised(password: str) -> str:
    """Gives a password one spelling, since a phone and a laptop can encode the same accent differently."""
    return unicodedata.normalize("NFKC", text.storable(password, "password"))
