"""Servers on one throw-away database, and what their processes use."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from flask import Flask

from bench import seed
from pbp import config
from pbp.accounts.commands import issue_credential
from tests.support import machine


@contextmanager
def database(kind: str) -> Iterator[tuple[str, machine.Postgres | None]]:
    """Yields its URL. Commits wait for the disk, as they do in production."""
    seed.WORK.mkdir(exist_ok=True)
    if kind == "sqlite":
        with tempfile.TemporaryDirectory(dir=seed.WORK) as folder:
            yield config.sqlite_url(Path(folder)), None
    else:
        # /tmp can be memory, and PostgreSQL's user may have no way into the checkout.
        with machine.postgres("/var/tmp", durable=True) as postgres:
            yield config.load({"DATABASE_URL": postgres.new_database()}).database_url, postgres


@contextmanager
def servers(url: str, count: int, workers: int, **settings: str) -> Iterator[list[machine.Server]]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        made = [
            machine.Server(Path(folder), f"--workers={workers}", DATABASE_URL=url, **settings) for _ in range(count)
        ]
        yield [running.enter_context(server) for server in made]
        if output := "".join(server.output for server in made if "Traceback" in server.output):
            sys.exit(output)


def cookie(app: Flask, user_id: str) -> dict[str, str]:
    """The header of a browser that has signed in."""
    session = app.session_interface.get_signing_serializer(app).dumps(
        {"_user_id": issue_credential(user_id, "browser")}
    )
    return {"Cookie": f"pbp={session}"}


def family(pid: int) -> list[int]:
    return [pid, *machine.children(pid)]


def mebibytes(pid: int) -> tuple[float, float]:
    """Of a process and its children: with what they share counted once, and as `ps` adds it up."""
    maps = [Path(f"/proc/{each}/smaps_rollup").read_text() for each in family(pid)]
    sizes = [{name: int(size) / 1024 for name, size in re.findall(r"(\w+): +(\d+) kB", each)} for each in maps]
    # Pss alone would leave out the part of each library that unrelated processes share.
    libraries = max(each["Rss"] - each["Anonymous"] for each in sizes)
    return libraries + sum(each["Pss_Anon"] for each in sizes), sum(each["Rss"] for each in sizes)


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or ended."""
    times = [Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()[11:15] for each in family(pid)]
    return sum(int(ticks) for each in times for ticks in each) / os.sysconf("SC_CLK_TCK")
