"""Doing the background work at once, which a server leaves to its worker."""

from pbp.notifications.dispatch import ready, take_one


def drain() -> None:
    """Does all that is due, here and now."""
    while waiting := ready():
        for channel in waiting:
            take_one(channel)
