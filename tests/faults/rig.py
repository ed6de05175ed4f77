"""A real server with a game on it, and its players as they reach it over HTTP."""

import json
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

from pbp import config
from pbp.app import create_app
from pbp.models import db
from tests.support.cast import Table, field
from tests.support.machine import Server

# `python -m bench.faults` sets this, for larger counts. It also runs the tests that are marked `full`.
FULL = os.environ.get("FAULTS") == "full"
# No loop of requests outlives this, whatever becomes of its test.
MAX_REQUESTS = 200_000
FORM = "application/x-www-form-urlencoded"


@dataclass
class Answer:
    # 0 when the connection failed.
    status: int
    text: str = ""
    location: str = ""

    @property
    def json(self):
        return json.loads(self.text)


def ask(server, method, path, body=None, headers=(), source="127.0.0.1"):
    try:
        with closing(HTTPConnection("127.0.0.1", server.port, 60, (source, 0))) as connection:
            connection.request(method, path, body, dict(headers))
            answer = connection.getresponse()
            return Answer(answer.status, answer.read().decode(), answer.getheader("Location", ""))
    except (OSError, HTTPException) as error:
        return Answer(0, repr(error))


def begin(server, start, source="127.0.0.1"):
    """A connection on which only this much has been sent."""
    connection = socket.create_connection(("127.0.0.1", server.port), 60, (source, 0))
    connection.sendall(start.encode())
    return connection


def head(method, path, headers):
    lines = "".join(f"{name}: {value}\r\n" for name, value in ({"Host": "localhost"} | headers).items())
    return f"{method} {path} HTTP/1.1\r\n{lines}\r\n"


class Player:
    def __init__(self, person):
        self.character = person.character
        self.csrf = field(person.page("/login"), "csrf_token")
        self.cookie = {"Cookie": f"pbp={person.client.get_cookie('pbp').value}"}
        self.bearer = {"Authorization": f"Bearer {person.token}", "Content-Type": "application/json"}

    def call(self, server, method, path, **body):
        return ask(server, method, f"/api/v1{path}", json.dumps(body) if body else None, self.bearer)

    def get(self, server, path):
        return ask(server, "GET", path, headers=self.cookie)

    def send(self, server, path, **fields):
        """A form, from a browser with no scripts."""
        body = urlencode({"csrf_token": self.csrf} | fields)
        return ask(server, "POST", path, body, self.cookie | {"Content-Type": FORM})

    def listen(self, server, scene):
        return begin(server, head("GET", f"/s/{scene}/events", self.cookie))


class Game:
    def __init__(self, database_url):
        self.database_url = config.load({"DATABASE_URL": database_url}).database_url
        app = create_app(config.Settings(self.database_url, rate_limits=False))
        table = Table(app)
        self.gm, self.player, self.second = map(Player, (table.gm, table.player, table.second))
        self.scene = table.scene
        self.campaign = table.id
        other = table.gm.api("POST", "/campaigns", name="The Salt Road", rules="freeform")["id"]
        other_scene = table.gm.api("POST", f"/campaigns/{other}/scenes", title="The ford")["id"]
        self.scenes = {self.campaign: self.scene, other: other_scene}
        self.seats = [
            (self.player, self.scene),
            (self.second, self.scene),
            (self.gm, self.scene),
            (self.gm, other_scene),
        ]
        with app.app_context():
            # An open connection here would spare a killed server from recovering SQLite's log.
            db.engine.dispose()


@contextmanager
def serving(folder, database_url, *options, **settings):
    with Server(folder, *options, DATABASE_URL=database_url, **settings) as server:
        yield server
    assert "Traceback" not in server.output, server.output.partition("Traceback")[2][:5000]


@contextmanager
def meanwhile(jobs, seconds=120):
    """Repeats each job on a thread of its own until the block ends, or for `seconds`."""
    done = threading.Event()
    deadline = time.monotonic() + seconds

    def repeat(job):
        for _ in range(MAX_REQUESTS):
            if done.is_set() or time.monotonic() > deadline:
                return
            job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            done.set()
        for each in running:
            each.result()


def until(happened, seconds=60):
    """Returns how long it took."""
    began = time.monotonic()
    while not happened():
        assert time.monotonic() - began < seconds, f"Still waiting after {seconds} s"
        time.sleep(0.02)
    return time.monotonic() - began


def hear(stream, words=b"data: changed"):
    """Reads until those words come. False if the server hangs up first."""
    heard = b""
    while words not in heard:
        if not (more := stream.recv(1)):
            return False
        heard += more
    return True


def hear_end(stream):
    """Whether the stream was ended in good order, and not cut off."""
    return hear(stream, b"\r\n0\r\n\r\n")
