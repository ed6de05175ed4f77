"""Times the scene page and posting beside the peer, the django-spirit forum.

    python -m bench.table [--size 10000] [--seconds 10] [--only TEXT]

Needs wrk. Each server runs alone, with two workers and its default durability, and answers a signed-in visitor on 8
connections, uncompressed. Every answer is checked, and every acknowledged post must be in the database afterwards.
Page ratios are to the peer's latest page, and post ratios to its plain post.

With DATABASE_URL, every run seeds a new campaign in that database and leaves it there. The peer stays on SQLite.
Seeded SQLite databases are kept in bench/.work. Delete them after changing how a post is rendered or stored.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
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
class Row:
    name: str
    timing: Timing
    # Only a page has these.
    queries: int | None = None


def measure_reads(job: Job, seconds: int) -> Timing:
    hammer(job, WARM_UP)
    return measure(job, seconds)


def measure_writes(job: Job, seconds: int, database_url: str, table: str) -> Timing:
    def stored() -> int:
        with create_engine(database_url, poolclass=NullPool).connect() as connection:
            return connection.scalar(text(f"SELECT count(*) FROM {table}"))

    hammer(job, WARM_UP)
    before = stored()
    timing = measure(job, seconds)
    if (added := stored() - before) < timing.answers:
        sys.exit(f"{job.url}: {timing.answers} posts were acknowledged, but {table} gained {added} rows")
    return timing


def time_peer(size: int, seconds: int) -> list[Row]:
    folder = seed.WORK / f"peer-{size}"
    env = os.environ | {"PYTHON": sys.executable, "PEER_POSTS": str(size), "GUNICORN_CMD_ARGS": "--log-level=warning"}
    django = env | {"PEER_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "peer_settings"}
    rows = []
    with serving([str(PEER / "run"), str(folder)], env) as url:
        cookie, csrf = sign_in(
            f"{url}/user/login/", "csrfmiddlewaretoken", "user0", "benchpass123", f"{url}/topic/1/t/"
        )
        for name, number in (("latest page", size // PAGE), ("middle page", size // PAGE // 2)):
            path = f"/topic/1/t/?page={number}"
            timing = measure_reads(Job(url + path, cookie, 200, 'class="comment__text', PAGE), seconds)
            count = [folder / "venv/bin/python", PEER / "peer_queries.py", path]
            rows.append(Row(f"peer: {name}", timing, int(subprocess.check_output(count, env=django))))
        body = urlencode({"comment": f"{seed.PLAIN}\nNONCE", "csrfmiddlewaretoken": csrf})
        job = Job(f"{url}/comment/1/publish/", cookie | FORM, 302, "/find/", body=body)
        timing = measure_writes(job, seconds, f"sqlite:///{folder}/db.sqlite", "spirit_comment_comment")
    return [*rows, Row("peer: plain post", timing)]


def count_queries(database_url: str, job: Job) -> int:
    app, statements = create_app(config.Settings(database_url)), []
    client = app.test_client(use_cookies=False)
    client.get(job.url, headers=job.headers)
    with app.app_context():
        event.listen(db.engine, "before_cursor_execute", lambda *details: statements.append(details))
    assert client.get(job.url, headers=job.headers).status_code == 200
    return len(statements)


def time_pbp(database_url: str, seeded: seed.Seeded, seconds: int, only: str) -> list[Row]:
    env = os.environ | {"DATABASE_URL": database_url, "PBP_RATE_LIMITS": "off", "PBP_URL": ""}
    rows = []
    with serving([sys.executable, "-m", "pbp", "serve", "--workers=2", "--port"], env) as url:
        scene = f"{url}/s/{seeded.scene}"
        cookie, csrf = sign_in(f"{url}/login", "csrf_token", seeded.name, seeded.password, scene)
        for name, page in (("latest page", scene), ("middle page", f"{scene}?before={seeded.middle}")):
            job = Job(page, cookie, 200, ONCE_IN_EACH_POST, PAGE)
            if only in name:
                rows.append(Row(f"pbp: {name}", measure_reads(job, seconds), count_queries(database_url, job)))

        api = f"{url}/api/v1/scenes/{seeded.scene}/posts"
        as_bot = {"Authorization": f"Bearer {seeded.token}", "Content-Type": "application/json"}
        as_composer = cookie | FORM | {"Accept": "application/json"}
        for kind, words, table in (("plain post", seed.PLAIN, "posts"), ("post with a roll", seed.ROLLED, "rolls")):
            fields = {"text": f"{words}\nNONCE", "nonce": "NONCE", "character": seeded.character}
            form = urlencode(fields | {"csrf_token": csrf})
            jobs = {
                f"{kind}, API": Job(api, as_bot, 201, '"html":', body=json.dumps(fields)),
                f"{kind}, form": Job(f"{scene}/posts", as_composer, 200, '"url":"/p/', body=form),
            }
            for name, job in jobs.items():
                if only in name:
                    rows.append(Row(f"pbp: {name}", measure_writes(job, seconds, database_url, table)))
    return rows


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(2 * PAGE), default=10_000, help="Posts in the scene.")
@click.option("--seconds", type=click.IntRange(1), default=10, help="For each row, after a warm-up.")
@click.option("--only", default="", help="Time only those of pbp's rows whose name holds this.")
def main(size: int, seconds: int, only: str) -> None:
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
        peer = time_peer(size, seconds)
        ours = time_pbp(database_url, seeded, seconds, only)

    print(
        f"{size:,} posts, {database_url.partition(':')[0]}, Python {sys.version.split()[0]}, {os.cpu_count()} cores\n"
    )
    print(f"{'':28}{'per second':>11}{'p99 ms':>9}{'queries':>9}{'× peer':>8}")
    for row in peer + ours:
        timing, baseline = row.timing, peer[-1 if row.queries is None else 0].timing
        ratio = timing.rate / baseline.rate
        print(f"{row.name:28}{timing.rate:11.1f}{timing.p99_ms:9.0f}{row.queries or '':>9}{ratio:8.2f}")


if __name__ == "__main__":
    main()
