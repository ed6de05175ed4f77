"""Deleting a campaign.

One short transaction hides it from everybody. `clear_transfer` then deletes its rows in batches, each in a
transaction of its own, so that other campaigns go on playing.
"""

from sqlalchemy import delete, update

from pbp import live
from pbp.access import Reader
from pbp.campaigns.queries import ensure_owner, list_members
from pbp.db.session import add
from pbp.errors import Refusal
from pbp.locking import writing
from pbp.models import Invite, Member, Outgoing, db, now
from pbp.models.accounts import name_key
from pbp.models.audience import only
from pbp.models.campaigns import Transfer
from pbp.models.kinds import TransferState
from pbp.transfer.commands import clear_transfer


def delete_campaign(reader: Reader, name: str) -> None:
    """Deletes a campaign for good. Its owner confirms by typing its `name`."""
    with writing(reader, even_archived=True):
        ensure_owner(reader)
        if _comparable(name) != _comparable(reader.campaign.name):
            raise Refusal(f"To delete it, type its name: {reader.campaign.name}", field="name")
        transfer_id = hide_campaign(reader)
    clear_transfer(transfer_id)


def hide_campaign(reader: Reader) -> str:
    """Takes every member out of a campaign, in the caller's transaction, and returns the id for `clear_transfer`."""
    everybody = list_members(reader)
    live.announce(reader, None, audience=only(member.id for member in everybody))
    db.session.execute(update(Member).filter_by(campaign_id=reader.campaign.id).values(user_id=None, left_at=now()))
    for model in (Invite, Outgoing):
        db.session.execute(delete(model).filter_by(campaign_id=reader.campaign.id))
    # The same row as a failed import leaves, so that the same sweep finishes the job after a crash.
    return add(Transfer(state=TransferState.FAILED, unfinished=reader.campaign.id)).id


def _comparable(name: str) -> str:
    """Leaves out the differences that typing makes, such as case and a phone's curly apostrophe."""
    return name_key(name.replace("’", "'"))
