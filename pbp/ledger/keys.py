"""Gives a campaign's ledger a fresh key, so that a copy of the database foretells none of its dice."""

from collections.abc import Sequence

from sqlalchemy import select

from pbp import proof
from pbp.db.pacing import run_in_thread
from pbp.db.session import add, transaction
from pbp.errors import Missing
from pbp.ledger.writer import LedgerWriter
from pbp.locking import advance_clock
from pbp.models import Campaign, Key, db
from pbp.models.ledger import EntryKind


def append_key(campaign_id: str, private_key: bytes, previous: str | None = None) -> int:
    """Appends a key entry, in the caller's transaction, and returns its number.

    `previous` is the outgoing key's checkpoint, for when that key is not on this server.
    """
    ledger = LedgerWriter(campaign_id)
    if ledger.size and previous is None:
        previous = ledger.signer.checkpoint(campaign_id, ledger.size, ledger.head)
    public_key = proof.signer(private_key).public_key
    seq = ledger.append(EntryKind.KEY, campaign=campaign_id, public_key=public_key, previous=previous)
    add(Key(campaign_id=campaign_id, seq=seq, private_key=private_key))
    return seq


def campaigns_with_keys() -> Sequence[str]:
    """The id of every campaign but those that are still being imported."""
    return db.session.scalars(select(Key.campaign_id).distinct().order_by(Key.campaign_id)).all()


def rekey(campaign_id: str) -> int:
    """Gives a campaign a fresh key, and returns the number of the entry that holds it."""
    if campaign_id not in campaigns_with_keys():
        raise Missing(f"No campaign here has the id “{campaign_id}”. It is the part of its address after /c/.")
    private_key = run_in_thread(proof.new_key)
    with transaction():
        advance_clock(db.session.get_one(Campaign, campaign_id))
        return append_key(campaign_id, private_key)
