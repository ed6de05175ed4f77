"""Times several servers on one PostgreSQL, and what each page and post costs that database.

    python -m bench.servers [--servers 2] [--seconds 5]

Needs Linux, wrk and PostgreSQL's programs, and starts a database of its own. Each server has one worker and gets 8
connections. Here they all share this machine's cores, with the database and with wrk, so the rates understate separate
machines. The processor time for each answer does not depend on that: its ratio is how many busy workers one core of
the database can serve. For live updates across servers, see `bench.streams`.
"""

import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click
from sqlalchemy import NullPool, create_engine, text

from bench import cluster, seed
from bench.load import Job, hammer, measure
from bench.table import ONCE_IN_EACH_POST, PAGE
from pbp import config
from pbp.accounts.queries import user_named
from pbp.app import create_app
from pbp.models import db
from tests.support.machine import Server


def scalar(url: str, query: str) -> int:
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text("ANALYZE"))
        return connection.scalar(text(query))


def posting(server: Server, seeded: seed.Seeded) -> Job:
    headers = {"Authorization": f"Bearer {seeded.token}", "Content-Type": "application/json"}
    body = json.dumps({"text": f"{seed.ROLLED}\nNONCE", "nonce": "NONCE", "character": seeded.character})
    return Job(f"{server.url}/api/v1/scenes/{seeded.scene}/posts", headers, 201, '"html":', body=body)


def report(name: str, jobs: list[Job], seconds: int, url: str, postmaster: int, servers: list[Server]) -> None:
    def used() -> tuple[float, float]:
        # Lets the connection that counted the posts end.
        time.sleep(0.5)
        return sum(cluster.cpu_seconds(server.process.pid) for server in servers), cluster.cpu_seconds(postmaster)

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: hammer(job, 2), jobs))
        stored, before = scalar(url, "SELECT count(*) FROM posts"), used()
        timings = list(pool.map(lambda job: measure(job, seconds), jobs))
    answers = sum(timing.answers for timing in timings)
    web, database = ((now - then) * 1000 / answers for now, then in zip(used(), before, strict=True))
    if jobs[0].body and scalar(url, "SELECT count(*) FROM posts") - stored < answers:
        sys.exit(f"{name}: {answers} posts were acknowledged, but fewer were stored")
    rate, p99 = sum(timing.rate for timing in timings), max(timing.p99_ms for timing in timings)
    print(f"{name:34}{len(jobs):8}{rate:12.1f}{p99:8.0f}{web:11.2f}{database:13.2f}")


@click.command(help=__doc__)
@click.option("--servers", "count", type=click.IntRange(2, 8), default=2)
@click.option("--seconds", type=click.IntRange(1), default=5, help="For each row, after a warm-up.")
def main(count: int, seconds: int) -> None:
    if not shutil.which("wrk"):
        sys.exit("This needs wrk. On Debian or Ubuntu: sudo apt install wrk")
    with cluster.database("postgresql") as (url, postgres):
        postmaster = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
        games, app = [seed.play(url, 4 * PAGE) for _ in range(count)], create_app(config.Settings(url))
        with app.app_context():
            cookie = cluster.cookie(app, user_named(games[0].name).id)
            db.session.remove()
            db.engine.dispose()
        size, posts = (
            scalar(url, "SELECT pg_database_size(current_database())"),
            scalar(url, "SELECT count(*) FROM posts"),
        )
        print(f"PostgreSQL, Python {sys.version.split()[0]}, {os.cpu_count()} cores\n")
        print(f"{'':34}{'servers':>8}{'per second':>12}{'p99 ms':>8}{'worker ms':>11}{'database ms':>13}")
        with cluster.servers(url, count, workers=1, PBP_RATE_LIMITS="off") as servers:
            pages = [Job(f"{each.url}/s/{games[0].scene}", cookie, 200, ONCE_IN_EACH_POST, PAGE) for each in servers]
            together, apart = [posting(each, games[0]) for each in servers], list(map(posting, servers, games))
            for name, jobs in (
                ("latest page", pages[:1]),
                ("latest page", pages),
                ("post with a roll", together[:1]),
                ("post with a roll, one campaign", together),
                ("post with a roll, a campaign each", apart),
            ):
                report(name, jobs, seconds, url, postmaster, servers)
        grown = scalar(url, "SELECT pg_database_size(current_database())") - size
        posts = scalar(url, "SELECT count(*) FROM posts") - posts
        print(f"\nA post with a roll takes {grown / posts / 1000:.1f} kB, indexes included.")


if __name__ == "__main__":
    main()
