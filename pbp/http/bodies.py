"""Receiving a request's body: whole or not at all, and before it can hold a database connection."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from flask import request
from gevent import Timeout
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge, TooManyRequests

from pbp.http.problems import HttpProblem

GRACE_SECONDS = 30
# Slower than a phone with the weakest signal.
MIN_BYTES_A_SECOND = 5_000
MAX_FROM_ADDRESS = 50
LARGE_BYTES = 2**20

_arriving: Counter[str] = Counter()


@dataclass
class _YieldingStream:
    """Pauses before each read.

    gevent turns to other requests only when a read must wait, and with a fast sender none ever does.
    """

    stream: IO[bytes]

    def read(self, size: int) -> bytes:
        time.sleep(0.001)
        return self.stream.read(size)


def receive(address: str | None) -> None:
    """Reads the whole body, within a time limit that grows with its size.

    Only so many bodies may be arriving from one client `address`. With None, any number may.
    """
    size = request.content_length
    if size is not None:
        # gunicorn ends a body that was cut short as if it were whole. Without its word, Werkzeug counts the bytes.
        request.environ.pop("wsgi.input_terminated", None)
    if (size or 0) > LARGE_BYTES or "Transfer-Encoding" in request.headers:
        request.environ["wsgi.input"] = _YieldingStream(request.environ["wsgi.input"])
    seconds = GRACE_SECONDS + min(size or 0, 10**9) / MIN_BYTES_A_SECOND
    try:
        with _counted(address), Timeout(seconds, ClientDisconnected()):
            body = request.get_data(parse_form_data=request.mimetype == "multipart/form-data")
        # Werkzeug reads a body of unknown size as far as the limit, and says nothing of the rest.
        if size is None and len(body) == request.max_content_length:
            raise RequestEntityTooLarge
    except Exception as error:
        # The page that explains must not wait for the form again.
        request.form = ImmutableMultiDict()
        if isinstance(error, ClientDisconnected):
            raise HttpProblem(400, "That did not arrive whole, so none of it was kept. Send it again.") from error
        raise


@contextmanager
def _counted(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    if _arriving[address] >= MAX_FROM_ADDRESS:
        raise TooManyRequests
    _arriving[address] += 1
    try:
        yield
    finally:
        _arriving[address] -= 1
        if not _arriving[address]:
            del _arriving[address]
