"""What the commands that work on the database share."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from pbp.app import create_app
from pbp.config import Settings
from pbp.errors import Problem


@contextmanager
def opened(settings: Settings | None = None) -> Iterator[None]:
    """Creates or migrates the database, and prints a refusal without a traceback."""
    with create_app(settings).app_context():
        try:
            yield
        except Problem as problem:
            raise click.ClickException(problem.message) from None
