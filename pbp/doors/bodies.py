"""Receiving a request's body: whole or not at all, and before it can hold a database connection."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from flask import request
from gevent import Timeout
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge, TooManyRequests

from pbp.doors.problems import Failure

GRACE_SECONDS = 30
# Slower than a phone with one bar.
BYTES_A_SECOND = 5_000
MOST_FROM_ADDRESS = 50

_arriving: Counter[str] = Counter()


def receive(address: str | None) -> None:
    """With no address, any number may arrive at once."""
    size = request.content_length
    if size is not None:
        # gunicorn ends a body that was cut short as if it were whole. Without its word, Werkzeug counts the bytes.
        request.environ.pop("wsgi.input_terminated", None)
    try:
        with _counted(address), Timeout(GRACE_SECONDS + min(size or 0, 10**9) / BYTES_A_SECOND, ClientDisconnected()):
            body = request.get_data(parse_form_data=request.mimetype == "multipart/form-data")
        # Werkzeug reads a body of unknown size as far as the limit, and says nothing of the rest.
        if size is None and len(body) == request.max_content_length:
            raise RequestEntityTooLarge
    except Exception as error:
        # The page that explains must not wait for the form again.
        request.form = ImmutableMultiDict()
        if isinstance(error, ClientDisconnected):
            raise Failure(400, "That did not arrive whole, so none of it was kept. Send it again.") from error
        raise


@contextmanager
def _counted(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    if _arriving[address] >= MOST_FROM_ADDRESS:
        raise TooManyRequests
    _arriving[address] += 1
    try:
        yield
    finally:
        _arriving[address] -= 1
        if not _arriving[address]:
            del _arriving[address]
