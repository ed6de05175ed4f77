"""The `url_for` that templates call.

It takes the same endpoints and values as Flask's, and differs in two ways. It needs no request, because a roll's chip
is also rendered by imports and commands. And it remembers what it has built, because a scene page asks for the same
sixty or so addresses every time. It gives paths only: `link` makes one absolute.
"""

from functools import lru_cache

from flask import Flask

MAX_CACHED = 4096


def install(app: Flask) -> None:
    """Replaces `url_for` in the app's templates."""
    routes = app.url_map.bind("")

    @lru_cache(maxsize=MAX_CACHED)
    def url_for(endpoint: str, _anchor: str | None = None, **values: str | int | None) -> str:
        path = routes.build(endpoint, values)
        return f"{path}#{_anchor}" if _anchor else path

    app.jinja_env.globals.update(url_for=url_for)
