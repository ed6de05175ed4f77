"""Times pages with a long history stored, against their time with 10,000 posts.

    python -m bench.scale [--posts 1000000] [--sweep] [--hard] [--only TEXT] [--keep FOLDER]

Three posts in ten have a roll. Requests go through the whole application, in this process and one at a time, to the
two sizes in turn. A time is the median: of processor time on SQLite, and by the clock on PostgreSQL. A million posts
need 4 GB of disk. See bench/years.py for how they are made; the copied ledger is not signed. "Held" is the longest
that a request to the large campaign would have kept a worker from its other requests.

With DATABASE_URL, each size gets a schema of its own in that database, which is dropped at the end.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import click
from sqlalchemy import NullPool, create_engine, make_url, text

from bench import hard, seed, sweep, years
from bench.stopwatch import Request, compare
from pbp import config
from pbp.app import create_app
from pbp.models import db

SMALL = 10_000
# Each with something that its page must show.
PAGES = {
    "latest scene page": ("/s/{scene}", "data-roll="),
    "middle scene page": ("/s/{scene}?before={middle}", "data-roll="),
    "home": ("/", "The Lantern Road"),
    "home, with nothing read": ("/", "The Lantern Road"),
    "desk": ("/desk", "Is this right?"),
    "audit": ("/c/{id}/rolls", "Stealth"),
    "audit, one player's d20s": ("/c/{id}/rolls?member={player.member}&die=d20", "Stealth"),
    "search, common word": ("/c/{id}/search?q=lantern", "<mark>"),
    "search, two words": (f"/c/{{id}}/search?q={years.WORDS[40]}+{years.WORDS[60]}", "<mark>"),
    "search, phrase": ("/c/{id}/search?q=%22the+lantern%22", "<mark>"),
    "search, rare word": (f"/c/{{id}}/search?q={years.PLACE}", "<mark>"),
    "search, rare and common": (f"/c/{{id}}/search?q={years.PLACE}+for", "<mark>"),
}


@contextmanager
def database(folder: Path, posts: int) -> Iterator[str]:
    if not os.environ.get("DATABASE_URL"):
        yield config.sqlite_url(folder)
        return
    url, schema = make_url(config.load().database_url), f"bench_scale_{posts}"
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.execute(text(f"CREATE SCHEMA {schema}"))
        try:
            yield url.update_query_dict({"options": f"-csearch_path={schema}"}).render_as_string(hide_password=False)
        finally:
            connection.execute(text(f"DROP SCHEMA {schema} CASCADE"))


@contextmanager
def seeded(posts: int, keep: Path | None) -> Iterator[years.Played]:
    seed.WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=seed.WORK) as folder, database(Path(folder), posts) as url:
        kept = keep / str(posts) if keep and url.startswith("sqlite") else None
        if was_kept := kept and kept.exists():
            shutil.copytree(kept, folder, dirs_exist_ok=True)
        app = create_app(config.Settings(url, rate_limits=False))

        def close() -> None:
            with app.app_context():
                db.engine.dispose()

        if not was_kept:
            years.play(app, posts)
            close()
            if kept:
                shutil.copytree(folder, kept)
        try:
            yield years.Played(app)
        finally:
            close()


def page(role: str, address: str, marker: str, table: years.Played) -> Request:
    def get() -> None:
        assert marker in getattr(table, role).page(address.format_map(vars(table))), address

    return get


@click.command(help=__doc__)
@click.option("--posts", type=click.IntRange(2 * SMALL), default=1_000_000, help="In the large campaign.")
@click.option("--sweep", "everything", is_flag=True, help="Time every route and command instead, among a crowd.")
@click.option("--hard", "hardest", is_flag=True, help="Time the heaviest requests that the limits allow instead.")
@click.option(
    "--only", default="^(?!whole)", help="A regular expression for the rows to time. Exports are under 'whole'."
)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep seeded SQLite databases here, and use them again.")
def main(posts: int, everything: bool, hardest: bool, only: str, keep: Path | None) -> None:
    with ExitStack() as stack:
        tables = [stack.enter_context(seeded(size, keep)) for size in (SMALL, posts)]
        pages = (
            (f"{name}, {role}", partial(page, role, *details))
            for name, details in PAGES.items()
            for role in {"desk": ["gm"], "home, with nothing read": ["second"]}.get(name, ["player", "gm"])
        )
        if everything:
            compare(tables, sweep.jobs(*tables), only, repeats=3)
        elif hardest:
            compare(tables, hard.jobs(), only, repeats=3)
        else:
            compare(tables, pages, only, repeats=31)


if __name__ == "__main__":
    main()
