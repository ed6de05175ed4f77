import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGTERM, signal

import click
from flask import Flask

from pbp import config, demo
from pbp.app import create_app, setup_notice
from pbp.doors.context import is_loopback


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, envvar="PORT", show_default=True)
@click.option("--workers", type=click.IntRange(1), default=2, envvar="WEB_CONCURRENCY", show_default=True)
@click.option("--demo", "is_demo", is_flag=True, help="Open a sample campaign in a throw-away database.")
def serve(host: str, port: int, workers: int, is_demo: bool) -> None:
    """Create or migrate the database, then run the server."""
    host = host.strip("[]")
    if is_demo and not is_loopback(host):
        raise click.UsageError("The demo signs anybody in, so it listens only on this machine. Leave out --host.")
    _ensure_free(host, port)
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    origin = f"http://127.0.0.1:{port}" if host in ("0.0.0.0", "::") else f"http://{address}"
    gunicorn = [sys.executable, "-m", "gunicorn", "--config=python:pbp.cli.gunicorn", f"--bind={address}"]
    gunicorn.append(f"--workers={workers}")
    if is_demo:
        sys.exit(_serve_demo(gunicorn, origin))

    notice = setup_notice(create_app(), origin)
    click.echo(f"pbp is serving on {origin}\n")
    if notice:
        click.echo(notice)
    # A fresh process: gevent must patch the standard library before the application is imported.
    os.execv(sys.executable, [*gunicorn, "pbp.app:create_app()"])


def _ensure_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error


def demo_app(folder: str) -> Flask:
    return create_app(config.Settings(config.sqlite_url(Path(folder)), demo=True))


def _serve_demo(gunicorn: list[str], origin: str) -> int:
    with tempfile.TemporaryDirectory(prefix="pbp-demo-") as folder:
        with demo_app(folder).app_context():
            demo.play()
        click.echo(f"The demo is at {origin} and is thrown away when you stop it.\n")
        server = subprocess.Popen([*gunicorn, f"pbp.cli.serve:demo_app({folder!r})"])
        for stop in (SIGINT, SIGTERM, SIGHUP):
            signal(stop, lambda *_: server.terminate())
        return server.wait()
