"""gunicorn's settings. They are read before gevent has patched anything, so they must not import the application."""

import resource
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gevent
from gunicorn.workers.ggevent import GeventWorker

# How long a client may send nothing of a body, or take to accept one part of an answer.
CLIENT_TIMEOUT_SECONDS = 60
# How many of `worker_connections` are kept free for new clients.
SPARE_CONNECTIONS = 100


class Worker(GeventWorker):  # type: ignore[misc]
    """gunicorn's gevent worker, made fair to every client and quick to stop.

    On SIGTERM it finishes its requests, but waits for neither event streams nor idle connections. The methods that it
    overrides are not a documented interface, so pyproject.toml caps gunicorn's version.
    """

    def init_process(self) -> None:
        """Sets up the count of connections, then runs the worker."""
        # The connections that wait for a request, the oldest first.
        self.idle: dict[gevent.Greenlet, gevent.Timeout] = {}
        self.connections = 0
        super().init_process()

    def handle(self, listener: socket.socket, client: socket.socket, address: Any) -> None:
        """Serves a connection. When nearly full, first drops the one that has waited longest for a whole request."""
        if self.connections >= worker_connections - SPARE_CONNECTIONS and self.idle:
            oldest = next(iter(self.idle))
            oldest.kill(self.idle.pop(oldest), block=False)
        self.connections += 1
        try:
            super().handle(listener, client, address)
        finally:
            self.connections -= 1

    def handle_request(self, name: Any, request: Any, client: socket.socket, address: Any) -> None:
        """Serves one request, and hangs up on a client that stalls."""
        # Has the loop look at its other sockets. After `sleep(0)`, a busy connection could go fifty times in a row.
        gevent.idle(priority=gevent.get_hub().loop.MAXPRI)
        client.settimeout(CLIENT_TIMEOUT_SECONDS)
        try:
            super().handle_request(name, request, client, address)
        except TimeoutError:
            # How gunicorn is told to hang up quietly.
            raise StopIteration from None
        # The wait for the next request is longer, and has a limit of its own.
        client.settimeout(None)
        self._discard(request.body)

    def _discard(self, body: Any) -> None:
        """Reads and drops the rest of a refused body. gunicorn's own way takes seconds for 30 MB, and never yields."""
        with self.timeout_ctx(5):
            while not body.failed and body.read(2**18):
                gevent.sleep(0.001)
            return
        raise StopIteration

    @contextmanager
    def timeout_ctx(self, seconds: int | None = None) -> Iterator[None]:
        """Limits a wait, and lists the connection as idle meanwhile. gunicorn waits in this for the next request."""
        limit: float = seconds or keepalive
        if not self.alive:
            limit = 0.1
        with gevent.Timeout(limit, False) as timeout:
            self.idle[gevent.getcurrent()] = timeout
            try:
                yield
            finally:
                self.idle.pop(gevent.getcurrent(), None)

    def handle_exit(self, number: int, frame: Any) -> None:
        """Begins a graceful stop, and ends the idle connections, the event streams and the background work."""
        super().handle_exit(number, frame)
        gevent.spawn(self._hang_up)

    def _hang_up(self) -> None:
        for connection, timeout in list(self.idle.items()):
            connection.kill(timeout, block=False)
        # The signal can come before the worker has started.
        if app := getattr(self, "wsgi", None):
            app.extensions["broadcaster"].close()
            if outbox_worker := app.extensions.get("outbox_worker"):
                outbox_worker.stop()


worker_class = Worker
worker_connections = 4000
# Longer than proxies keep an idle connection (Caddy: two minutes), so that none sends a post down one as it closes.
keepalive = 125
graceful_timeout = 10
control_socket_disable = True
loglevel = "warning"
# The application decides which proxies to believe.
secure_scheme_headers: dict[str, str] = {}


def on_starting(_server: Any) -> None:
    """Raises the limit on open files. Each open page holds a socket, and many systems allow only 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = worker_connections + 100
    if 0 <= soft < wanted:
        allowed = wanted if hard < 0 else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def post_worker_init(worker: Worker) -> None:
    """Starts the background work in a new worker process."""
    from pbp.cli.background import start_background

    start_background(worker.wsgi)
