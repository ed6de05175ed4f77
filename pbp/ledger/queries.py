"""A ledger's newest entry, and the key in force."""

from sqlalchemy import bindparam, select

from pbp import proof
from pbp.db.session import fetch
from pbp.models import Entry, Key

MAX_ENTRIES = 2**31 - 1

_KEY = (
    select(Key.private_key)
    .where(Key.campaign_id == bindparam("campaign"), Key.seq <= bindparam("size"))
    .order_by(Key.seq.desc())
    .limit(1)
)
_TIP = (
    select(Entry.seq, Entry.head).where(Entry.campaign_id == bindparam("campaign")).order_by(Entry.seq.desc()).limit(1)
)


def ledger_tip(campaign_id: str) -> tuple[int, bytes]:
    """The ledger's size and head."""
    newest = fetch(_TIP, {"campaign": campaign_id})
    if not newest:
        return 0, proof.EMPTY_HEAD
    return newest[0].seq, newest[0].head


def ledger_signer(campaign_id: str, size: int = MAX_ENTRIES) -> proof.Signer:
    """The key in force, now or when the ledger had `size` entries."""
    return proof.signer(fetch(_KEY, {"campaign": campaign_id, "size": size})[0].private_key)
