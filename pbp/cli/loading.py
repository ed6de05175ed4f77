"""Loads the application in gunicorn's master, once, so that workers start at once and share its memory."""

import gc
import signal
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import click
from gevent import monkey

from pbp import config

if TYPE_CHECKING:
    from flask import Flask


def application(origin: str, demo_folder: str | None = None) -> "Flask":
    """Makes the application for gunicorn, and says where it is served. With a folder, it is the demo."""
    # Until gunicorn takes it over, Ctrl-C would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # An application that is imported before this hangs on PostgreSQL. The master needs its own forks and signals,
    # so each worker patches the rest.
    monkey.patch_all(os=False, signal=False, subprocess=False)
    warnings.filterwarnings("ignore", "Patching more than once")
    gc.disable()

    from pbp import demo
    from pbp.app import create_app, setup_notice
    from pbp.models import db

    if demo_folder:
        app = create_app(config.Settings(config.sqlite_url(Path(demo_folder)), demo=True))
        with app.app_context():
            demo.play()
        click.echo(f"The demo is at {origin} and is thrown away when you stop it.\n")
    else:
        app = create_app()
        click.echo(f"pbp is serving on {origin}\n")
        if notice := setup_notice(app, origin):
            click.echo(notice)
    with app.app_context():
        db.engine.dispose()
    _prepare_to_fork()
    return app


def _prepare_to_fork() -> None:
    # The rate limiter starts a brief timer, which would fail in each worker.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join()
    # The collector would write to every object, and so give each worker a copy of it.
    gc.freeze()
    # By default it runs about once in every request, and finds little.
    gc.set_threshold(10_000)
    gc.enable()
