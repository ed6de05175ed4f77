"""Finding accounts, who holds a credential, and the server's settings."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, func, or_, select

from pbp.db.session import AnyRow, fetch
from pbp.errors import Missing
from pbp.models import Campaign, Credential, Invite, Member, Setting, User, db, now
from pbp.models.accounts import CredentialKind, name_key, token_digest

_HOLDER = (
    select(User.id, User.name, User.is_admin)
    .join(Credential)
    .where(Credential.digest == bindparam("digest"), Credential.kind == bindparam("kind"), ~User.suspended)
    .where(or_(Credential.expires_at.is_(None), Credential.expires_at > bindparam("now")))
)


@dataclass(frozen=True)
class Visitor:
    """Somebody who has shown a credential. It has the shape that Flask-Login asks of a user."""

    id: str
    name: str
    is_admin: bool
    token: str

    is_authenticated = is_active = True
    is_anonymous = False

    def get_id(self) -> str:
        return self.token


def credential_holder(kind: CredentialKind, token: str) -> Visitor | None:
    for row in fetch(_HOLDER, {"digest": token_digest(token), "kind": kind, "now": now()}):
        return Visitor(row.id, row.name, row.is_admin, token)
    return None


def find_user(name: str) -> User | None:
    key = name_key(name)
    # No name holds anything unprintable, and the database refuses some of that even in a query.
    return db.session.scalar(select(User).where(User.name_key == key)) if key.isprintable() else None


def user_named(name: str) -> User:
    if user := find_user(name):
        return user
    raise Missing(f"Nobody here is called “{name}”.")


def list_users() -> Sequence[User]:
    return db.session.scalars(select(User).order_by(User.name_key)).all()


def list_all_campaigns() -> Sequence[AnyRow]:
    """For an admin: who runs what. It has no count of posts, which would tell an admin who plays of secret ones."""
    owner = func.max(Member.name).filter(Member.is_owner)
    listed = select(Campaign.id, Campaign.name, Campaign.archived, Campaign.created_at)
    listed = listed.add_columns(owner.label("owner"), func.count().label("members"))
    present = listed.join(Member).where(Member.user_id.is_not(None), Member.left_at.is_(None))
    return fetch(present.group_by(Campaign.id).order_by(Campaign.name))


def count_api_tokens(user_id: str) -> int:
    return db.session.scalar(select(func.count()).where(Credential.user_id == user_id, Credential.kind == "api")) or 0


def server_setting(name: str) -> str | None:
    return db.session.scalar(select(Setting.value).where(Setting.name == name))


def sign_up_is_open() -> bool:
    return server_setting("sign_up") == "open"


def setup_code() -> str | None:
    """The secret part of the link that makes the first admin, until there is one."""
    return server_setting("setup_code")


def ensure_setup_code(code: str) -> None:
    expected = setup_code()
    if expected is None or not hmac.compare_digest(expected, code):
        raise Missing("This set-up link has been used, or is not this server's. Sign in instead.")


def open_invitation(code: str) -> Invite:
    invite = db.session.get(Invite, code, populate_existing=True)
    if invite is None or not invite.is_open:
        raise Missing("This invitation has expired or was taken back. Ask the GM for a new link.")
    return invite
