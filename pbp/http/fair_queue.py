"""Each person's requests wait in a queue of their own, so that a flood delays only whoever sent it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from weakref import WeakValueDictionary

from flask import Flask, Response, g
from werkzeug.exceptions import TooManyRequests
from werkzeug.wsgi import ClosingIterator

from pbp.db.session import release

# Two, so that a long import leaves its sender room for pages.
MAX_RUNNING = 2
MAX_QUEUED = 250


class RequestQueue:
    """One person's requests in one process. A few run at a time, and the rest wait."""

    def __init__(self) -> None:
        self.queue_slots = threading.Semaphore(MAX_QUEUED)
        self.run_slots = threading.Semaphore(MAX_RUNNING)

    @contextmanager
    def joined(self) -> Iterator[None]:
        """Counts a request as queued for the length of the block. Refuses it if the queue is full."""
        if not self.queue_slots.acquire(blocking=False):
            raise TooManyRequests
        try:
            yield
        finally:
            self.queue_slots.release()

    @contextmanager
    def running(self, before_waiting: Callable[[], None] | None = None) -> Iterator[None]:
        """Waits until the request may run, and counts it as running for the length of the block."""
        waits = not self.run_slots.acquire(blocking=False)
        if waits:
            if before_waiting:
                before_waiting()
            self.run_slots.acquire()
        try:
            # Work on SQLite never yields, so no queue would form. Only a real pause lets gevent look at its sockets.
            time.sleep(0.001 if waits else 0)
            yield
        finally:
            self.run_slots.release()

    def paced(self, chunks: Iterable[Any]) -> Iterator[Any]:
        """Yields a download's chunks. It counts as running while it makes each one, but not while that travels."""
        rest = iter(chunks)
        while True:
            with self.running():
                chunk = next(rest, None)
            if chunk is None:
                return
            yield chunk


def install(app: Flask, person: Callable[[], str]) -> None:
    """Makes every request wait in its sender's queue. `person` gives a key for whoever sent the current one."""
    queues: WeakValueDictionary[str, RequestQueue] = WeakValueDictionary()

    @app.before_request
    def wait() -> None:
        queue = queues.setdefault(person(), RequestQueue())
        g.queue_slot = ExitStack()
        g.run_slot = ExitStack()
        g.queue_slot.enter_context(queue.joined())
        g.run_slot.enter_context(queue.running(before_waiting=release))
        g.request_queue = queue

    @app.after_request
    def pace(response: Response) -> Response:
        is_download = response.is_streamed and not response.direct_passthrough
        if "request_queue" in g and is_download and response.mimetype != "text/event-stream":
            g.run_slot.close()
            # The download outlives the request, and stays in the queue until it ends.
            on_close = [g.pop("queue_slot").close]
            chunks = response.response
            if hasattr(chunks, "close"):
                on_close.insert(0, chunks.close)
            response.response = ClosingIterator(g.request_queue.paced(chunks), on_close)
        return response

    @app.teardown_request
    def leave(_error: BaseException | None) -> None:
        for slot in ("run_slot", "queue_slot"):
            if slot in g:
                g.pop(slot).close()
