"""The deeds on a post that take nothing but a reason, by the names that the pages and the API use."""

from collections.abc import Callable
from functools import partial

from pbp.actions import moderation, review

DEEDS: dict[str, Callable[..., None]] = {
    "approve": review.approve,
    "return": review.send_back,
    "hide": moderation.hide,
    "restore": moderation.restore,
    "erase": moderation.erase,
    "pin": moderation.pin,
    "unpin": partial(moderation.pin, pinned=False),
    "lock": moderation.lock,
    "unlock": partial(moderation.lock, locked=False),
    "strike": moderation.strike,
    "unstrike": partial(moderation.strike, struck=False),
}
