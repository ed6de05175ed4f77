"""Suspending and deleting an account, and saying first what deleting it would do."""

from dataclasses import dataclass, field

from sqlalchemy import delete, select, update

from pbp import access, live
from pbp.access import Reader
from pbp.accounts.commands import confirm_password, locked_readers
from pbp.accounts.queries import Visitor, list_users
from pbp.campaigns.queries import list_members
from pbp.db.session import lock_server, transaction
from pbp.deletion.campaigns import hide_campaign
from pbp.effects.log import record
from pbp.errors import Conflict, Forbidden
from pbp.members.commands import depart
from pbp.models import Credential, Invite, Member, Notice, Presence, ReadMark, SavedDraft, User, db, now
from pbp.models.audience import only
from pbp.models.kinds import Role
from pbp.transfer.commands import clear_transfer


@dataclass
class DeletionPreview:
    leaves: list[Reader] = field(default_factory=list)
    # Campaigns that nobody else is in.
    deletes: list[Reader] = field(default_factory=list)
    # By campaign, the name of its next owner.
    heirs: dict[str, str] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)


def preview_deletion(visitor: Visitor) -> DeletionPreview:
    farewell = DeletionPreview()
    if visitor.is_admin and not any(u.is_admin and not u.suspended and u.id != visitor.id for u in list_users()):
        farewell.obstacles.append("You are this server’s only admin. Add another first: pbp user add NAME --admin.")
    for reader in access.readers(visitor.id):
        others = [member for member in list_members(reader) if member.id != reader.member.id]
        heir = next((member for member in others if member.role == Role.GM), None)
        if not others:
            farewell.deletes.append(reader)
        elif reader.member.is_owner and heir is None:
            advice = "Make somebody else a GM there, or delete the campaign."
            farewell.obstacles.append(f"You are the only GM of {reader.campaign.name}. {advice}")
        else:
            farewell.leaves.append(reader)
            if reader.member.is_owner and heir:
                farewell.heirs[reader.campaign.id] = heir.name
    return farewell


def delete_account(visitor: Visitor, password: str, address: str | None) -> None:
    confirm_password(visitor, password, address)
    with transaction():
        lock_server()
        locked_readers(visitor.id)
        farewell = preview_deletion(visitor)
        if farewell.obstacles:
            raise Conflict(" ".join(farewell.obstacles))
        for reader in farewell.leaves:
            depart(reader, reader.member)
            record(reader, "left the campaign")
        doomed = [hide_campaign(reader) for reader in farewell.deletes]
        db.session.flush()
        places = select(Member.id).where(Member.user_id == visitor.id)
        for personal in (SavedDraft, ReadMark, Notice, Presence):
            db.session.execute(delete(personal).where(personal.member_id.in_(places)))
        db.session.execute(delete(User).where(User.id == visitor.id))
    for transfer_id in doomed:
        clear_transfer(transfer_id)


def suspend_account(admin: Visitor, user: User, suspended: bool = True) -> None:
    if user.id == admin.id:
        raise Conflict("You cannot suspend yourself.")
    with transaction():
        lock_server()
        if db.session.scalar(select(User.suspended).where(User.id == admin.id)):
            # Two admins must not lock each other out.
            raise Forbidden("Your account is suspended.")
        user.suspended = suspended
        if not suspended:
            return
        db.session.execute(delete(Credential).where(Credential.user_id == user.id))
        for reader in locked_readers(user.id):
            # An invitation of their own would let them back in under another name.
            db.session.execute(update(Invite).filter_by(member_id=reader.member.id).values(expires_at=now()))
            live.announce(reader, None, audience=only([reader.member.id]))
