"""Making and changing accounts, and the credentials that sign them in."""

import re
import secrets
import unicodedata
from datetime import timedelta

from sqlalchemy import delete, func, select, update
from werkzeug.security import check_password_hash, generate_password_hash

from pbp import access, text
from pbp.access import Reader
from pbp.accounts.queries import (
    Visitor,
    credential_holder,
    ensure_setup_code,
    find_user,
    open_invitation,
    server_setting,
    setup_code,
    sign_up_is_open,
)
from pbp.db.pacing import run_in_thread
from pbp.db.session import add, lock_server, transaction
from pbp.effects import cast_changes
from pbp.effects.log import record
from pbp.errors import Forbidden, Missing, Refusal, Throttled
from pbp.locking import advance_clock
from pbp.models import Credential, Member, Setting, SignInAttempt, User, db, now
from pbp.models.accounts import CredentialKind, name_key, token_digest

LIFETIMES = {"browser": timedelta(days=365), "reset": timedelta(days=2), "api": None}
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 500
RESERVED_NAMES = {"gm", "dm", "gms", "narrator"}
# Wrong passwords allowed in the window. One stranger's guesses at a name do not lock its owner out.
WINDOW = timedelta(minutes=15)
MAX_FOR_NAME_FROM_ADDRESS, MAX_FOR_NAME, MAX_FROM_ADDRESS = 8, 20, 40


def prepare_server() -> str:
    """Makes the server's secrets on its first start, and returns the one that signs cookies."""
    with transaction():
        lock_server()
        unclaimed = db.session.scalar(select(User.id).where(User.is_admin).limit(1)) is None
        if unclaimed and not setup_code():
            add(Setting(name="setup_code", value=secrets.token_urlsafe(24)))
        return server_setting("secret_key") or add(Setting(name="secret_key", value=secrets.token_hex(32))).value


def create_account(name: str, password: str, *, is_admin: bool = False, setup_code: str | None = None) -> User:
    name = _checked_name(name, "username")
    password_hash = _hash(password)
    with transaction():
        lock_server()
        if setup_code is not None:
            ensure_setup_code(setup_code)
        _ensure_free(name, "username")
        if is_admin:
            db.session.execute(delete(Setting).where(Setting.name == "setup_code"))
        return add(User(name=name, name_key=name_key(name), password_hash=password_hash, is_admin=is_admin))


def rename_account(visitor: Visitor, name: str) -> User:
    """Renames an account, and its member in every campaign. Old posts keep the speaker that they have."""
    name = _checked_name(name, "name")
    with transaction():
        lock_server()
        user = db.session.get(User, visitor.id, populate_existing=True)
        if user is None:
            raise Missing
        if name == user.name:
            return user
        if name_key(name) != user.name_key:
            _ensure_free(name, "name")
        for reader in locked_readers(user.id):
            # So that nobody can pass for somebody else unnoticed.
            record(reader, f"changed their name from {user.name} to {name}")
            cast_changes.announce(reader)
        db.session.execute(update(Member).filter_by(user_id=user.id).values(name=name))
        # A new name must not buy more guesses at the password.
        guesses = update(SignInAttempt).filter_by(name_digest=token_digest(user.name_key))
        db.session.execute(guesses.values(name_digest=token_digest(name_key(name))))
        user.name, user.name_key = name, name_key(name)
        return user


def locked_readers(user_id: str) -> list[Reader]:
    """Locks each of a user's campaigns, always in the same order, so that two callers cannot wait for each other."""
    readers = sorted(access.readers(user_id), key=lambda reader: reader.campaign.id)
    for reader in readers:
        advance_clock(reader.campaign)
    return readers


def _checked_name(name: str, field: str) -> str:
    name = text.line(name, field, 40, "Choose a name.")
    if re.search(r"[\[\],:=\"“”<>\\/@#]", name):
        raise Refusal("A name cannot hold brackets, quotes or any of , : = / \\ @ #", field=field)
    # The key leaves out the joiners that emoji and Persian need, which do not count as printable.
    visible = name_key(name)
    if not visible:
        raise Refusal("Choose a name that can be seen.", field=field)
    for character in visible:
        if not character.isprintable():
            raise Refusal(f"A name cannot hold the character U+{ord(character):04X}.", field=field)
    return name


def _ensure_free(name: str, field: str) -> None:
    if find_user(name) or name_key(name) in RESERVED_NAMES:
        raise Refusal(f"The name “{name}” is taken. Choose another.", field=field)


def sign_up(name: str, password: str, invitation: str | None = None) -> User:
    if invitation:
        open_invitation(invitation)
    elif not sign_up_is_open():
        raise Forbidden("Signing up here takes an invitation. Ask your GM for a link.")
    return create_account(name, password)


def issue_credential(user_id: str, kind: CredentialKind) -> str:
    token, lifetime = secrets.token_urlsafe(32), LIFETIMES[kind]
    with transaction():
        lock_server()
        if db.session.scalar(select(User.suspended).where(User.id == user_id)):
            raise Forbidden("This account is suspended. An admin of this server can lift that.")
        if kind == "reset":
            db.session.execute(delete(Credential).where(Credential.user_id == user_id, Credential.kind == kind))
        expires_at = now() + lifetime if lifetime else None
        add(Credential(digest=token_digest(token), kind=kind, user_id=user_id, expires_at=expires_at))
    return token


def check_password(name: str, password: str, address: str | None) -> User:
    """For signing in."""
    if user := _authenticate(name, password, address):
        return user
    raise Refusal("That name and password do not match.", field="password")


def confirm_password(visitor: Visitor, password: str, address: str | None, field: str = "password") -> User:
    """For a form that asks somebody who is signed in for their password alone."""
    if user := _authenticate(visitor.name, password, address):
        return user
    raise Refusal("That is not your current password.", field=field)


def _authenticate(name: str, password: str, address: str | None) -> User | None:
    """With no address, the attempt is not throttled."""
    name_digest = token_digest(name_key(name))
    if address:
        _count_attempt(name_digest, address)
    user = find_user(name.strip())
    if user is None:
        # Takes as long as a real check, so that the delay does not tell which names exist.
        run_in_thread(generate_password_hash, "")
    if user is None or not run_in_thread(check_password_hash, user.password_hash, _normal(password)):
        return None
    with transaction():
        mine = (SignInAttempt.name_digest == name_digest, SignInAttempt.address == address)
        db.session.execute(delete(SignInAttempt).where(*mine))
    return user


def _count_attempt(name_digest: str, address: str) -> None:
    name, here = SignInAttempt.name_digest == name_digest, SignInAttempt.address == address
    with transaction():
        lock_server()
        db.session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < now() - WINDOW))
        counts = select(func.count().filter(name & here), func.count().filter(name), func.count().filter(here))
        made = db.session.execute(counts.where(name | here)).one()
        limits = (MAX_FOR_NAME_FROM_ADDRESS, MAX_FOR_NAME, MAX_FROM_ADDRESS)
        if any(count >= limit for count, limit in zip(made, limits, strict=True)):
            raise Throttled("Too many wrong passwords. Wait 15 minutes, or ask the admin for a reset link.")
        add(SignInAttempt(name_digest=name_digest, address=address))


def sign_out(visitor: Visitor) -> None:
    with transaction():
        db.session.execute(delete(Credential).where(Credential.digest == token_digest(visitor.token)))


def sign_out_everywhere(visitor: Visitor) -> None:
    with transaction():
        db.session.execute(delete(Credential).where(Credential.user_id == visitor.id))


def change_password(visitor: Visitor, current: str, password: str, address: str | None) -> None:
    user = confirm_password(visitor, current, address, field="current")
    password_hash = _hash(password)
    with transaction():
        user.password_hash = password_hash
        others = (Credential.kind != "api", Credential.digest != token_digest(visitor.token))
        db.session.execute(delete(Credential).where(Credential.user_id == user.id, *others))


def reset_holder(token: str) -> Visitor:
    if visitor := credential_holder("reset", token):
        return visitor
    raise Missing("This reset link has expired or has been used. Ask the admin for a new one.")


def reset_password(token: str, password: str) -> User:
    reset_holder(token)
    password_hash = _hash(password)
    with transaction():
        lock_server()
        user = db.session.get_one(User, reset_holder(token).id)
        user.password_hash = password_hash
        db.session.execute(delete(Credential).where(Credential.user_id == user.id))
        db.session.execute(delete(SignInAttempt).where(SignInAttempt.name_digest == token_digest(user.name_key)))
        return user


def set_sign_up(is_open: bool) -> None:
    with transaction():
        lock_server()
        db.session.merge(Setting(name="sign_up", value="open" if is_open else "invitation"))


def _normal(password: str) -> str:
    # A phone and a laptop can spell the same accent differently.
    return unicodedata.normalize("NFKC", text.storable(password, "password"))


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise Refusal(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.", field="password")
    return run_in_thread(generate_password_hash, _normal(password))
