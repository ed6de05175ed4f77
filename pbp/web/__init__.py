"""The web pages. Each view reads the request, calls one command or query, and renders a template."""

from flask import Flask

from pbp.http.context import blueprints
from pbp.web import addresses, gate, pages
from pbp.web.pages import problem_page

__all__ = ["install", "problem_page"]


def install(app: Flask) -> None:
    """Adds the sign-in check, the templates' helpers and every page's routes to the app."""
    gate.install(app)
    pages.install(app)
    addresses.install(app)
    for routes in blueprints(__name__):
        app.register_blueprint(routes)
