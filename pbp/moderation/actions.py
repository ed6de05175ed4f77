"""The moderation actions on a post that need only a reason, by the names that the pages and the API use."""

from collections.abc import Callable
from functools import partial

from pbp.moderation import approval
from pbp.moderation.commands import erase_post, hide_post, lock_thread, pin_post, restore_post, strike_posts

POST_ACTIONS: dict[str, Callable[..., None]] = {
    "approve": approval.approve,
    "return": approval.return_post,
    "hide": hide_post,
    "restore": restore_post,
    "erase": erase_post,
    "pin": pin_post,
    "unpin": partial(pin_post, pinned=False),
    "lock": lock_thread,
    "unlock": partial(lock_thread, locked=False),
    "strike": strike_posts,
    "unstrike": partial(strike_posts, struck=False),
}
