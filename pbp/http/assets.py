"""Headers and compression for static files. A first visit fetches dozens, so every byte counts."""

from functools import lru_cache

import brotli
from flask import Response, request

# None of these is a document, which would need the security headers.
TEXT = ("text/css", "text/javascript")
FONT = "font/woff2"

_compress_cached = lru_cache(maxsize=256)(brotli.compress)


def is_asset(response: Response) -> bool:
    """Whether a response is a static stylesheet, script or font."""
    return request.endpoint == "static" and response.status_code == 200 and response.mimetype in (*TEXT, FONT)


def optimise(response: Response) -> Response:
    """Marks an asset as immutable, drops the headers that it does not need, and compresses it with Brotli."""
    # A file never changes at its address, so nobody will ask whether it has.
    for name in ("Content-Disposition", "Last-Modified", "Expires", "ETag", "Accept-Ranges"):
        response.headers.remove(name)
    response.cache_control.immutable = True
    response.headers["X-Content-Type-Options"] = "nosniff"
    if response.mimetype in TEXT and request.accept_encodings["br"]:
        # Done once, it can be done well: a fifth smaller than what is quick enough for every answer.
        response.direct_passthrough = False
        response.set_data(_compress_cached(response.get_data()))
        response.content_encoding = "br"
    return response
