"""The pages. Each view reads the request, calls one action or read, and renders."""

from flask import Flask

from pbp.web import (
    accounts,
    admin,
    audit,
    campaigns,
    characters,
    composer,
    desk,
    gate,
    installing,
    manual,
    members,
    moderation,
    moving,
    notes,
    notices,
    pages,
    pictures,
    play,
    posts,
    reactions,
    rolls,
    safety,
    saved,
    scenes,
    search,
    sheets,
    waits,
)
from pbp.web.pages import problem_page

__all__ = ["install", "problem_page"]

AREAS = (
    installing,
    notices,
    waits,
    accounts,
    admin,
    audit,
    campaigns,
    characters,
    composer,
    desk,
    manual,
    members,
    moderation,
    moving,
    notes,
    pictures,
    play,
    posts,
    reactions,
    rolls,
    safety,
    saved,
    scenes,
    search,
    sheets,
)


def install(app: Flask) -> None:
    gate.install(app)
    pages.install(app)
    for module in AREAS:
        app.register_blueprint(module.routes)
