"""Long work that shares its process with requests."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from gevent.monkey import is_module_patched

from pbp.actions.transfers import breathe

Item = TypeVar("Item")
# Told what is being done, and how much of it is done, from 0 to 1.
Progress = Callable[[str, float], None]

SLICE_SECONDS = 0.03


def give_way() -> None:
    """A real thread needs no pause, because it is interrupted anyway."""
    if is_module_patched("time"):
        breathe()


def paced(items: Iterable[Item], then: Callable[[int], None] = lambda _: None) -> Iterator[Item]:
    """Between items, pauses whenever a slice of time is used up, and says how many have passed."""
    due = time.monotonic() + SLICE_SECONDS
    for count, item in enumerate(items, 1):
        yield item
        if time.monotonic() > due:
            then(count)
            give_way()
            due = time.monotonic() + SLICE_SECONDS


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
