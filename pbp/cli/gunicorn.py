"""gunicorn's settings. The master process reads this file, so it must not import the application."""

import resource
import signal
from typing import Any

import gevent

worker_class = "gevent"
worker_connections = 4000
keepalive = 5
graceful_timeout = 10
control_socket_disable = True
loglevel = "warning"
# The application decides which proxies to believe.
secure_scheme_headers: dict[str, str] = {}


def on_starting(_server: Any) -> None:
    """Each open page holds a socket, and many systems allow a process only 256 or 1,024 files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = worker_connections + 100
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def post_worker_init(worker: Any) -> None:
    """Ends the event streams on SIGTERM. Otherwise the worker would wait for them until it is killed."""

    def stop(number: int, frame: Any) -> None:
        worker.handle_exit(number, frame)
        gevent.spawn(worker.wsgi.extensions["switchboard"].close)

    signal.signal(signal.SIGTERM, stop)
