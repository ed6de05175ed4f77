"""The real PostgreSQL, server and browser that tests run against."""

import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

ROOT = Path(__file__).parents[2]
SETTINGS = ("DATABASE_URL", "DYNO", "PORT", "WEB_CONCURRENCY")


def lacking(what):
    """In CI nothing is skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def chromium():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None) or lacking("Chromium")


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.made = 0

    def new_database(self):
        self.made += 1
        with psycopg.connect(host=str(self.folder), user="pbp", dbname="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE pbp{self.made}")
        return f"postgresql://pbp@/pbp{self.made}?host={self.folder}"


@contextmanager
def postgres():
    """A cluster of its own in a temporary folder, reached through a socket in that folder."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    tools = Path(shutil.which("initdb") or (debian[-1] if debian else lacking("PostgreSQL"))).parent
    with tempfile.TemporaryDirectory(prefix="pbp-pg-") as name:
        folder, owner = Path(name), {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid}

        def run(tool, *arguments):
            command = [tools / tool, "-D", folder / "data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **owner)

        run("initdb", "--no-sync", "--auth=trust", "--username=pbp", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "start", "--log", folder / "log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off")
        try:
            yield Postgres(folder)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**settings):
    """This process's environment without the developer's own pbp settings."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PBP_") and name not in SETTINGS}
    return kept | {name: str(value) for name, value in settings.items()}


def pbp(*arguments, stdin=None, **settings):
    command = [sys.executable, "-m", "pbp", *map(str, arguments)]
    return subprocess.run(command, input=stdin, env=environment(**settings), cwd=ROOT, capture_output=True, text=True)


class Server:
    """A server process on loopback, which can be stopped and started again on the same port."""

    def __init__(self, folder, *options, command=None, cwd=ROOT, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"server-{self.port}.log"
        self.command = command or [sys.executable, "-m", "pbp", "serve", *options]
        self.env = environment(**{"PORT": self.port, "PBP_DATA": folder / "data"} | settings)
        self.cwd = cwd

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.env, cwd=self.cwd, stdout=log, stderr=log)
        for _ in range(1200):
            assert self.process.poll() is None, self.output
            try:
                urllib.request.urlopen(f"{self.url}/healthz", timeout=30).close()
            except OSError:
                time.sleep(0.05)
            else:
                return self
        self.stop()
        raise AssertionError(self.output)

    def stop(self):
        self.process.terminate()
        self.process.wait(20)

    @property
    def output(self):
        return self.log.read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
