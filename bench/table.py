"""Times the scene page and posting beside the peer, the django-spirit forum.

    python -m bench.table [--size 10000] [--seconds 5] [--rounds 3] [--only TEXT]

Needs wrk. Each server has two workers and its default durability, and answers a signed-in visitor on 8 connections,
uncompressed, while the other is idle. Every answer is checked, and every acknowledged post must be in the database
afterwards. Page ratios are to the peer's latest page, and post ratios to its plain post.

A shared machine's speed drifts, so the rows take turns, for several rounds. A figure is the median of the rounds, and
a ratio compares rates from the same round.

With DATABASE_URL, every run seeds a new campaign in that database and leaves it there. The peer stays on SQLite.
Seeded SQLite databases are kept in bench/.work. Delete them after changing how a post is rendered or stored.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import click
from sqlalchemy import NullPool, create_engine, event, text

from bench import seed
from bench.load import Job, Timing, hammer, measure, serving, sign_in
from pbp import config
from pbp.app import create_app
from pbp.models import db

PEER = Path(__file__).resolve().with_name("peer")
PAGE = 50
WARM_UP = 2
ONCE_IN_EACH_POST = "something has scratched a line of old runes"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class Reading:
    name: str
    job: Job
    queries: int

    def time(self, seconds: int) -> Timing:
        return measure(self.job, seconds)


@dataclass(frozen=True)
class Writing:
    name: str
    job: Job
    database_url: str
    # It gains a row for each answer.
    table: str
    queries = ""

    def stored(self) -> int:
        with create_engine(self.database_url, poolclass=NullPool).connect() as connection:
            return connection.scalar(text(f"SELECT count(*) FROM {self.table}"))

    def time(self, seconds: int) -> Timing:
        before, timing = self.stored(), measure(self.job, seconds)
        if (added := self.stored() - before) < timing.answers:
            sys.exit(f"{self.name}: {timing.answers} posts were acknowledged, but {self.table} gained {added} rows")
        return timing


Row = Reading | Writing


@contextmanager
def peer(size: int) -> Iterator[list[Row]]:
    folder = seed.WORK / f"peer-{size}"
    env = os.environ | {"PYTHON": sys.executable, "PEER_POSTS": str(size), "GUNICORN_CMD_ARGS": "--log-level=warning"}
    django = env | {"PEER_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "peer_settings"}
    rows: list[Row] = []
    with serving([str(PEER / "run"), str(folder)], env) as url:
        cookie, csrf = sign_in(
            f"{url}/user/login/", "csrfmiddlewaretoken", "user0", "benchpass123", f"{url}/topic/1/t/"
        )
        for name, number in (("latest page", size // PAGE), ("middle page", size // PAGE // 2)):
            path = f"/topic/1/t/?page={number}"
            job = Job(url + path, cookie, 200, 'class="comment__text', PAGE)
            count = [folder / "venv/bin/python", PEER / "peer_queries.py", path]
            rows.append(Reading(f"peer: {name}", job, int(subprocess.check_output(count, env=django))))
        body = urlencode({"comment": f"{seed.PLAIN}\nNONCE", "csrfmiddlewaretoken": csrf})
        job = Job(f"{url}/comment/1/publish/", cookie | FORM, 302, "/find/", body=body)
        yield [*rows, Writing("peer: plain post", job, f"sqlite:///{folder}/db.sqlite", "spirit_comment_comment")]


def count_queries(database_url: str, job: Job) -> int:
    app, statements = create_app(config.Settings(database_url)), []
    client = app.test_client(use_cookies=False)
    client.get(job.url, headers=job.headers)
    with app.app_context():
        event.listen(db.engine, "before_cursor_execute", lambda *details: statements.append(details))
    assert client.get(job.url, headers=job.headers).status_code == 200
    return len(statements)


@contextmanager
def ours(database_url: str, seeded: seed.Seeded) -> Iterator[list[Row]]:
    env = os.environ | {"DATABASE_URL": database_url, "PBP_RATE_LIMITS": "off", "PBP_URL": ""}
    rows: list[Row] = []
    with serving([sys.executable, "-m", "pbp", "serve", "--workers=2", "--port"], env) as url:
        scene = f"{url}/s/{seeded.scene}"
        cookie, csrf = sign_in(f"{url}/login", "csrf_token", seeded.name, seeded.password, scene)
        for name, page in (("latest page", scene), ("middle page", f"{scene}?before={seeded.middle}")):
            job = Job(page, cookie, 200, ONCE_IN_EACH_POST, PAGE)
            rows.append(Reading(f"pbp: {name}", job, count_queries(database_url, job)))

        api = f"{url}/api/v1/scenes/{seeded.scene}/posts"
        as_bot = {"Authorization": f"Bearer {seeded.token}", "Content-Type": "application/json"}
        as_composer = cookie | FORM | {"Accept": "application/json"}
        for kind, words, table in (("plain post", seed.PLAIN, "posts"), ("post with a roll", seed.ROLLED, "rolls")):
            fields = {"text": f"{words}\nNONCE", "nonce": "NONCE", "character": seeded.character}
            form = urlencode(fields | {"csrf_token": csrf})
            jobs = {
                "API": Job(api, as_bot, 201, '"html":', body=json.dumps(fields)),
                "form": Job(f"{scene}/posts", as_composer, 200, '"url":"/p/', body=form),
            }
            rows += [Writing(f"pbp: {kind}, {door}", job, database_url, table) for door, job in jobs.items()]
        yield rows


def race(rows: Sequence[Row], seconds: int, rounds: int) -> None:
    """Prints each row against the first."""
    for row in rows:
        hammer(row.job, WARM_UP)
    timings: list[list[Timing]] = [[] for _ in rows]
    for _ in range(rounds):
        for row, its in zip(rows, timings, strict=True):
            # The last row's server is still answering requests that wrk did not wait for.
            time.sleep(1)
            its.append(row.time(seconds))
    for row, its in zip(rows, timings, strict=True):
        ratios = [timing.rate / first.rate for timing, first in zip(its, timings[0], strict=True)]
        rate, p99 = median(each.rate for each in its), median(each.p99_ms for each in its)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{row.name:28}{rate:11.1f}{p99:9.0f}{row.queries:>9}{median(ratios):8.2f}{spread:>16}")


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(2 * PAGE), default=10_000, help="Posts in the scene.")
@click.option("--seconds", type=click.IntRange(1), default=5, help="For each row in each round, after a warm-up.")
@click.option("--rounds", type=click.IntRange(1), default=3)
@click.option("--only", default="", help="Time only those of pbp's rows whose name holds this.")
def main(size: int, seconds: int, rounds: int, only: str) -> None:
    if not shutil.which("wrk"):
        sys.exit("This needs wrk. On Debian or Ubuntu: sudo apt install wrk")
    seed.WORK.mkdir(exist_ok=True)
    # Beside the peer's files, because /tmp can be memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=seed.WORK) as folder:
        if os.environ.get("DATABASE_URL"):
            database_url = config.load().database_url
            seeded = seed.play(database_url, size)
        else:
            seeded = seed.copy_into(Path(folder), size)
            database_url = config.sqlite_url(Path(folder))
        database = database_url.partition(":")[0]
        print(f"{size:,} posts, {database}, Python {sys.version.split()[0]}, {os.cpu_count()} cores\n")
        print(f"{'':28}{'per second':>11}{'p99 ms':>9}{'queries':>9}{'× peer':>8}{'in the rounds':>16}")
        with peer(size) as theirs, ours(database_url, seeded) as rows:
            # Pages first, since posting changes what the latest page holds.
            for kind in (Reading, Writing):
                if wanted := [row for row in rows if isinstance(row, kind) and only in row.name]:
                    race([row for row in theirs if isinstance(row, kind)] + wanted, seconds, rounds)


if __name__ == "__main__":
    main()
