"""Goes through the many items of an import or an export, without holding up the server.

Every SQL statement gives way to other requests by itself (see `pbp.db.pacing`), and so does a background import's
report of its progress. Only a long loop that does neither needs `paced`.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from pbp.db.pacing import SLICE_SECONDS, give_way

Item = TypeVar("Item")


def paced(items: Iterable[Item], report: Callable[[int], None] = lambda _: None) -> Iterator[Item]:
    """Yields the items. After each slice of time it reports how many have passed, and lets requests run."""
    due = time.monotonic() + SLICE_SECONDS
    for count, item in enumerate(items, 1):
        yield item
        if time.monotonic() > due:
            report(count)
            give_way()
            due = time.monotonic() + SLICE_SECONDS


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """The items in lists of up to `size`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
