"""What the commands that work on the database share."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from pbp.app import create_app
from pbp.config import Settings
from pbp.errors import Problem
from pbp.models import db


@contextmanager
def refusals() -> Iterator[None]:
    """Prints a refusal without a traceback."""
    try:
        yield
    except Problem as problem:
        raise click.ClickException(problem.message) from None


@contextmanager
def opened(settings: Settings | None = None) -> Iterator[None]:
    """Opens an application context on the database, which is created or migrated first."""
    with create_app(settings).app_context(), refusals():
        try:
            yield
        finally:
            db.session.close()
            db.engine.dispose()
