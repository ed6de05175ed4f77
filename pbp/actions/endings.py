"""Archiving and deleting a campaign, and suspending and deleting an account."""

from sqlalchemy import delete, select, update

from pbp import live
from pbp.access import Reader
from pbp.actions import accounts, members, outbox, transfers
from pbp.actions.base import record, writing
from pbp.database import add, lock_server, transaction
from pbp.errors import Conflict, Forbidden, Refusal
from pbp.models import Credential, Invite, Member, Notice, Outgoing, Presence, ReadMark, SavedDraft, User, db, now
from pbp.models.accounts import name_key
from pbp.models.audience import only
from pbp.models.campaigns import Transfer
from pbp.reading import campaigns, farewells
from pbp.reading.accounts import Visitor


def ensure_owner(reader: Reader) -> None:
    if not reader.member.is_owner:
        raise Forbidden("Only the campaign’s owner can do that.")


def archive(reader: Reader, archived: bool = True) -> None:
    with writing(reader, even_archived=True):
        ensure_owner(reader)
        if reader.campaign.archived != archived:
            reader.campaign.archived = archived
            outbox.stir(reader)
            record(reader, "archived the campaign" if archived else "brought the campaign back into play")
            for scene in campaigns.scenes(reader):
                live.announce(reader, scene.id)


def delete_campaign(reader: Reader, name: str) -> None:
    with writing(reader, even_archived=True):
        ensure_owner(reader)
        if name_key(name.replace("’", "'")) != name_key(reader.campaign.name.replace("’", "'")):
            raise Refusal(f"To delete it, type its name: {reader.campaign.name}", field="name")
        transfer_id = _hide(reader)
    transfers.clear(transfer_id)


def _hide(reader: Reader) -> str:
    """The campaign is gone for everybody once this commits. Its rows follow."""
    everybody = campaigns.members(reader)
    live.announce(reader, None, audience=only(member.id for member in everybody))
    db.session.execute(update(Member).filter_by(campaign_id=reader.campaign.id).values(user_id=None, left_at=now()))
    for pending in (Invite, Outgoing):
        db.session.execute(delete(pending).filter_by(campaign_id=reader.campaign.id))
    return add(Transfer(state="failed", unfinished=reader.campaign.id)).id


def delete_account(visitor: Visitor, password: str, address: str | None) -> None:
    accounts.confirm_password(visitor, password, address)
    with transaction():
        lock_server()
        accounts.locked_readers(visitor.id)
        farewell = farewells.of(visitor)
        if farewell.obstacles:
            raise Conflict(" ".join(farewell.obstacles))
        for reader in farewell.leaves:
            members.depart(reader, reader.member)
            record(reader, "left the campaign")
        doomed = [_hide(reader) for reader in farewell.deletes]
        db.session.flush()
        places = select(Member.id).where(Member.user_id == visitor.id)
        for personal in (SavedDraft, ReadMark, Notice, Presence):
            db.session.execute(delete(personal).where(personal.member_id.in_(places)))
        db.session.execute(delete(User).where(User.id == visitor.id))
    for transfer_id in doomed:
        transfers.clear(transfer_id)


def suspend(admin: Visitor, user: User, suspended: bool = True) -> None:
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
        for reader in accounts.locked_readers(user.id):
            # An invitation of their own would let them back in under another name.
            db.session.execute(update(Invite).filter_by(member_id=reader.member.id).values(expires_at=now()))
            live.announce(reader, None, audience=only([reader.member.id]))
