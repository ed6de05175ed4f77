"""Locking all of a user's campaigns, for a change to their account that reaches into each."""

from pbp import access
from pbp.access import Reader
from pbp.locking import advance_clock


def lock_campaigns(user_id: str) -> list[Reader]:
    """Locks each of a user's campaigns until the caller's transaction ends, and returns the user's reader in each."""
    # Always in the same order, so that two callers cannot wait for each other.
    readers = sorted(access.readers(user_id), key=lambda reader: reader.campaign.id)
    for reader in readers:
        advance_clock(reader.campaign)
    return readers
