"""Archiving and deleting a campaign."""

from sqlalchemy import delete, update

from pbp import live
from pbp.access import Reader
from pbp.campaigns.queries import list_members, list_scenes
from pbp.db.session import add
from pbp.effects import outbox
from pbp.effects.log import record
from pbp.errors import Forbidden, Refusal
from pbp.locking import writing
from pbp.models import Invite, Member, Outgoing, db, now
from pbp.models.accounts import name_key
from pbp.models.audience import only
from pbp.models.campaigns import Transfer
from pbp.transfer.commands import clear_transfer


def ensure_owner(reader: Reader) -> None:
    if not reader.member.is_owner:
        raise Forbidden("Only the campaign’s owner can do that.")


def archive_campaign(reader: Reader, archived: bool = True) -> None:
    with writing(reader, even_archived=True):
        ensure_owner(reader)
        if reader.campaign.archived != archived:
            reader.campaign.archived = archived
            outbox.mark_waits_stale(reader)
            record(reader, "archived the campaign" if archived else "brought the campaign back into play")
            for scene in list_scenes(reader):
                live.announce(reader, scene.id)


def delete_campaign(reader: Reader, name: str) -> None:
    with writing(reader, even_archived=True):
        ensure_owner(reader)
        if name_key(name.replace("’", "'")) != name_key(reader.campaign.name.replace("’", "'")):
            raise Refusal(f"To delete it, type its name: {reader.campaign.name}", field="name")
        transfer_id = hide_campaign(reader)
    clear_transfer(transfer_id)


def hide_campaign(reader: Reader) -> str:
    """The campaign is gone for everybody once this commits. Its rows follow."""
    everybody = list_members(reader)
    live.announce(reader, None, audience=only(member.id for member in everybody))
    db.session.execute(update(Member).filter_by(campaign_id=reader.campaign.id).values(user_id=None, left_at=now()))
    for pending in (Invite, Outgoing):
        db.session.execute(delete(pending).filter_by(campaign_id=reader.campaign.id))
    return add(Transfer(state="failed", unfinished=reader.campaign.id)).id
