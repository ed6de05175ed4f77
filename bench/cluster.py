"""Starts servers on one throw-away database, and reads the memory and processor time that they use."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from flask import Flask

from bench import work
from pbp import config
from pbp.accounts.commands import issue_credential
from tests.support import machine


@contextmanager
def database(kind: str) -> Iterator[tuple[str, machine.Postgres | None]]:
    """Yields an empty database's URL, and its PostgreSQL if it has one. Commits wait for the disk."""
    if kind == "sqlite":
        with work.temporary_folder() as folder:
            yield config.sqlite_url(Path(folder)), None
    else:
        # /tmp can be memory, and PostgreSQL's user may have no way into the checkout.
        with machine.postgres("/var/tmp", durable=True) as postgres:
            yield config.load({"DATABASE_URL": postgres.new_database()}).database_url, postgres


@contextmanager
def servers(url: str, count: int, workers: int, **settings: str) -> Iterator[list[machine.Server]]:
    """Runs `count` servers on one database. Exits afterwards if any of them logged a traceback."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        made = [
            machine.Server(Path(folder), f"--workers={workers}", DATABASE_URL=url, **settings) for _ in range(count)
        ]
        yield [running.enter_context(server) for server in made]
        errors = [server.output for server in made if "Traceback" in server.output]
        if errors:
            sys.exit("".join(errors))


def cookie(app: Flask, user_id: str) -> dict[str, str]:
    """Returns the Cookie header of a browser that has signed in as this user."""
    serializer = app.session_interface.get_signing_serializer(app)
    session = serializer.dumps({"_user_id": issue_credential(user_id, "browser")})
    return {"Cookie": f"pbp={session}"}


def mebibytes(pid: int) -> tuple[float, float]:
    """Returns the memory of a process and its children: with what they share counted once, and as `ps` adds it up."""
    sizes = [_memory_sizes(each) for each in _with_children(pid)]
    # Pss alone would leave out the part of each library that unrelated processes share.
    libraries = max(each["Rss"] - each["Anonymous"] for each in sizes)
    counted_once = libraries + sum(each["Pss_Anon"] for each in sizes)
    resident = sum(each["Rss"] for each in sizes)
    return counted_once, resident


def cpu_seconds(pid: int) -> float:
    """Returns the processor time of a process and its children, living or ended."""
    ticks = 0
    for each in _with_children(pid):
        after_name = Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()
        # utime, stime, cutime and cstime.
        ticks += sum(map(int, after_name[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _with_children(pid: int) -> list[int]:
    return [pid, *machine.children(pid)]


def _memory_sizes(pid: int) -> dict[str, float]:
    """Returns Linux's memory figures for a process, by name, in MiB."""
    summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return {name: int(size) / 1024 for name, size in re.findall(r"(\w+): +(\d+) kB", summary)}
