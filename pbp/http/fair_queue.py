"""Each person waits in a line of their own, so that many requests at once delay only whoever sent them."""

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

# Two, so that a long import leaves its sender a turn for pages.
AT_ONCE = 2
LONGEST_LINE = 250


class RequestQueue:
    def __init__(self) -> None:
        self.places = threading.Semaphore(LONGEST_LINE)
        self.turns = threading.Semaphore(AT_ONCE)

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self.places.acquire(blocking=False):
            raise TooManyRequests
        try:
            yield
        finally:
            self.places.release()

    @contextmanager
    def turn(self, before_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        waits = not self.turns.acquire(blocking=False)
        if waits:
            before_waiting()
            self.turns.acquire()
        try:
            # Work on SQLite never yields, so no line would form. Only a real pause lets gevent look at its sockets.
            time.sleep(0.001 if waits else 0)
            yield
        finally:
            self.turns.release()

    def paced(self, chunks: Iterable[Any]) -> Iterator[Any]:
        """A download takes a turn to make each part, and holds none while that part travels."""
        rest = iter(chunks)
        while True:
            with self.turn():
                chunk = next(rest, None)
            if chunk is None:
                return
            yield chunk


def install(app: Flask, person: Callable[[], str]) -> None:
    lines: WeakValueDictionary[str, RequestQueue] = WeakValueDictionary()

    @app.before_request
    def wait() -> None:
        line = lines.setdefault(person(), RequestQueue())
        g.place, g.turn = ExitStack(), ExitStack()
        g.place.enter_context(line.place())
        g.turn.enter_context(line.turn(release))
        g.line = line

    @app.after_request
    def pace(response: Response) -> Response:
        is_download = response.is_streamed and not response.direct_passthrough
        if "line" in g and is_download and response.mimetype != "text/event-stream":
            g.turn.close()
            chunks = response.response
            endings = [getattr(chunks, "close", lambda: None), g.pop("place").close]
            response.response = ClosingIterator(g.line.paced(chunks), endings)
        return response

    @app.teardown_request
    def leave(_error: BaseException | None) -> None:
        for held in ("turn", "place"):
            if held in g:
                g.pop(held).close()
