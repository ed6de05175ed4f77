"""Static files as they go out. A first visit fetches dozens, so each one's headers and compression count."""

from functools import lru_cache

import brotli
from flask import Response, request

# None of these is a document, which would need the guarding headers.
TEXT = ("text/css", "text/javascript")
FONT = "font/woff2"

_squeezed = lru_cache(maxsize=256)(brotli.compress)


def is_one(response: Response) -> bool:
    return request.endpoint == "static" and response.status_code == 200 and response.mimetype in (*TEXT, FONT)


def slim(response: Response) -> Response:
    # A file never changes at its address, so nobody will ask whether it has.
    for name in ("Content-Disposition", "Last-Modified", "Expires", "ETag", "Accept-Ranges"):
        response.headers.remove(name)
    response.cache_control.immutable = True
    response.headers["X-Content-Type-Options"] = "nosniff"
    if response.mimetype in TEXT and request.accept_encodings["br"]:
        # Done once, it can be done well: a fifth smaller than what is quick enough for every answer.
        response.direct_passthrough = False
        response.set_data(_squeezed(response.get_data()))
        response.content_encoding = "br"
    return response
