import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGTERM, signal

import click
from flask import Flask

from pbp import config, demo
from pbp.app import create_app, setup_notice
from pbp.doors.context import is_loopback

# gunicorn imports from its working directory first, and the caller's may hold any Python files at all.
IMPORT_ROOT = config.PACKAGE.parent


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    envvar="PORT",
    help="The port to listen on.",
    show_default=True,
    show_envvar=True,
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    default=2,
    envvar="WEB_CONCURRENCY",
    help="How many processes serve requests.",
    show_default=True,
    show_envvar=True,
)
@click.option("--demo", "is_demo", is_flag=True, help="Open sample campaigns in a throw-away database.")
def serve(host: str, port: int, workers: int, is_demo: bool) -> None:
    """Create or migrate the database, then run the server."""
    host = host.strip("[]")
    if not host:
        raise click.UsageError("--host needs an address. 0.0.0.0 means all of this machine's.")
    if is_demo and not is_loopback(host):
        raise click.UsageError("The demo signs anybody in, so it listens only on this machine. Leave out --host.")
    listener = _listen(host, port)
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    origin = f"http://{shown}:{port}"
    gunicorn = [sys.executable, "-m", "gunicorn", "--config=python:pbp.cli.gunicorn"]
    gunicorn += [f"--bind=fd://{listener.fileno()}", f"--workers={workers}"]
    if is_demo:
        sys.exit(_serve_demo(gunicorn, listener, origin))

    settings = config.load()
    notice = setup_notice(create_app(settings), origin)
    click.echo(f"pbp is serving on {origin}\n")
    if notice:
        click.echo(notice)
    os.chdir(IMPORT_ROOT)
    # A fresh process: gevent must patch the standard library before the application is imported.
    os.execve(sys.executable, [*gunicorn, "pbp.app:create_app()"], os.environ | {"DATABASE_URL": settings.database_url})


def _listen(host: str, port: int) -> socket.socket:
    """Opened before any link is printed, so that whoever follows one at once waits instead of being refused."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    listener.set_inheritable(True)
    return listener


def demo_app(folder: str) -> Flask:
    return create_app(config.Settings(config.sqlite_url(Path(folder)), demo=True))


def _serve_demo(gunicorn: list[str], listener: socket.socket, origin: str) -> int:
    _on_stop(lambda: sys.exit(1))
    with tempfile.TemporaryDirectory(prefix="pbp-demo-") as folder:
        with demo_app(folder).app_context():
            demo.play()
        command = [*gunicorn, f"pbp.cli.serve:demo_app({folder!r})"]
        server = subprocess.Popen(command, cwd=IMPORT_ROOT, pass_fds=[listener.fileno()])
        _on_stop(server.terminate)
        listener.close()
        click.echo(f"The demo is at {origin} and is thrown away when you stop it.\n")
        return server.wait()


def _on_stop(act: Callable[[], None]) -> None:
    for stop in (SIGINT, SIGTERM, SIGHUP):
        signal(stop, lambda *_: act())
