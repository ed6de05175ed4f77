"""The pages. Each view reads the request, calls one action or read, and renders."""

from flask import Flask

from pbp.http.context import blueprints
from pbp.web import gate, pages
from pbp.web.pages import problem_page

__all__ = ["install", "problem_page"]


def install(app: Flask) -> None:
    gate.install(app)
    pages.install(app)
    for routes in blueprints(__name__):
        app.register_blueprint(routes)
