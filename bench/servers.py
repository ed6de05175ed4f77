"""Times several servers on one PostgreSQL, and what each page and post costs that database.

    python -m bench.servers [--servers 2] [--seconds 5]

Needs Linux, wrk and PostgreSQL's programs, and starts a database of its own. Each server has one worker and gets 8
connections. Here they all share this machine's cores, with the database and with wrk, so the rates understate separate
machines. The processor time for each answer does not depend on that: its ratio is how many busy workers one core of
the database can serve. For live updates across servers, see `bench.streams`.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click
from sqlalchemy import NullPool, create_engine, text

from bench import cluster, seed
from bench.load import Job, measure, require_wrk, warm_up
from pbp import config
from pbp.accounts.queries import user_named
from pbp.app import create_app
from pbp.models import db
from tests.support.machine import Server


def scalar(url: str, query: str) -> int:
    """Updates the planner's statistics, and then returns the one value that a query gives."""
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text("ANALYZE"))
        return connection.scalar(text(query))


def count_posts(url: str) -> int:
    """Counts the posts in the database."""
    return scalar(url, "SELECT count(*) FROM posts")


def database_bytes(url: str) -> int:
    """Returns the database's size on disk."""
    return scalar(url, "SELECT pg_database_size(current_database())")


def report(name: str, jobs: list[Job], seconds: int, url: str, postmaster: int, servers: list[Server]) -> None:
    """Runs the jobs at once, one to a server, and prints their rate and the processor time for each answer."""

    def cpu_seconds() -> tuple[float, float]:
        # Lets the connection that counted the posts end.
        time.sleep(0.5)
        workers = sum(cluster.cpu_seconds(server.process.pid) for server in servers)
        return workers, cluster.cpu_seconds(postmaster)

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(warm_up, jobs))
        posts_before = count_posts(url)
        workers_before, database_before = cpu_seconds()
        timings = list(pool.map(lambda job: measure(job, seconds), jobs))
    workers_after, database_after = cpu_seconds()
    answers = sum(timing.answers for timing in timings)
    if jobs[0].body and count_posts(url) - posts_before < answers:
        sys.exit(f"{name}: {answers} posts were acknowledged, but fewer were stored")
    worker_ms = (workers_after - workers_before) * 1000 / answers
    database_ms = (database_after - database_before) * 1000 / answers
    rate = sum(timing.rate for timing in timings)
    p99 = max(timing.p99_ms for timing in timings)
    print(f"{name:34}{len(jobs):8}{rate:12.1f}{p99:8.0f}{worker_ms:11.2f}{database_ms:13.2f}")


@click.command(help=__doc__)
@click.option("--servers", "count", type=click.IntRange(2, 8), default=2)
@click.option("--seconds", type=click.IntRange(1), default=5, help="For each row, after a warm-up.")
def main(count: int, seconds: int) -> None:
    """Seeds a campaign for each server, starts the servers, and prints the table."""
    require_wrk()
    with cluster.database("postgresql") as (url, postgres):
        postmaster = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
        games = [seed.play(url, 4 * seed.PAGE) for _ in range(count)]
        app = create_app(config.Settings(url))
        with app.app_context():
            cookie = cluster.cookie(app, user_named(games[0].name).id)
            db.session.remove()
            db.engine.dispose()
        bytes_before = database_bytes(url)
        posts_before = count_posts(url)
        print(f"PostgreSQL, Python {sys.version.split()[0]}, {os.cpu_count()} cores\n")
        print(f"{'':34}{'servers':>8}{'per second':>12}{'p99 ms':>8}{'worker ms':>11}{'database ms':>13}")
        with cluster.servers(url, count, workers=1, PBP_RATE_LIMITS="off") as servers:
            pages = [seed.page_job(f"{server.url}/s/{games[0].scene}", cookie) for server in servers]
            together = []
            apart = []
            for server, game in zip(servers, games, strict=True):
                together.append(seed.api_post_job(server.url, games[0], seed.ROLLED))
                apart.append(seed.api_post_job(server.url, game, seed.ROLLED))
            for name, jobs in (
                ("latest page", pages[:1]),
                ("latest page", pages),
                ("post with a roll", together[:1]),
                ("post with a roll, one campaign", together),
                ("post with a roll, a campaign each", apart),
            ):
                report(name, jobs, seconds, url, postmaster, servers)
        grown = database_bytes(url) - bytes_before
        posts = count_posts(url) - posts_before
        print(f"\nA post with a roll takes {grown / posts / 1000:.1f} kB, indexes included.")


if __name__ == "__main__":
    main()
