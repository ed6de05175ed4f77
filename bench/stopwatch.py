"""One request at a time, to a small campaign and a large one in turn."""

import gc
import re
import resource
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

from sqlalchemy import event, func, select

from bench.years import Played
from pbp.db import pacing
from pbp.db.engine import on_sqlite
from pbp.models import Post, Roll, db

Request = Callable[[], object]
# Makes whatever a request needs, which is not timed, and returns the request.
Job = tuple[str, Callable[[Played], Request]]
# Seconds after which a row is not repeated.
ENOUGH = 3
STRIDE = 100


class Run(NamedTuple):
    seconds: float
    # The longest stretch in which it did not give way.
    held: float
    queries: float
    steps: float


def processor_time() -> float:
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + commands.ru_utime + commands.ru_stime


class Stopwatch:
    """It also counts queries and SQLite's steps, which a busy machine does not alter."""

    def __init__(self, table: Played) -> None:
        self.table, self.queries, self.steps = table, 0, 0
        with table.app.app_context():
            self.clock = processor_time if on_sqlite() else time.perf_counter
            self.size = [db.session.scalar(select(func.count()).select_from(model)) for model in (Post, Roll)]
            event.listen(db.engine, "before_cursor_execute", self._query)
            if on_sqlite():
                event.listen(db.engine, "checkout", lambda driver, *_: driver.set_progress_handler(self._step, STRIDE))

    def _query(self, *_: Any) -> None:
        self.queries += 1

    def _step(self) -> None:
        self.steps += STRIDE

    def time(self, prepare: Callable[[Played], Request]) -> Run:
        request = prepare(self.table)
        self.queries, self.steps, marks = 0, 0, [self.clock()]
        # Notes each moment at which a worker would have turned to its other requests.
        with patch.multiple(pacing, is_module_patched=bool, breathe=lambda: marks.append(self.clock())):
            request()
        marks.append(self.clock())
        return Run(marks[-1] - marks[0], max(end - start for start, end in pairwise(marks)), self.queries, self.steps)


def compare(tables: Sequence[Played], jobs: Iterable[Job], only: str, repeats: int) -> None:
    watches = [Stopwatch(table) for table in tables]
    print(" against ".join("{:,} posts and {:,} rolls".format(*watch.size) for watch in reversed(watches)))
    print(f"\n{'small ms':>9}{'large ms':>10}{'ratio':>8}{'held ms':>9}{'queries':>12}{'SQLite steps':>22}")
    gc.freeze()
    for name, prepare in jobs:
        if not re.search(only, name):
            continue
        runs: list[list[Run]] = []
        while len(runs) < repeats and sum(large.seconds for _, large in runs) < ENOUGH:
            runs.append([watch.time(prepare) for watch in watches])
        small, large = (Run(*map(median, zip(*size, strict=True))) for size in zip(*runs, strict=True))
        times = f"{small.seconds * 1000:9.1f}{large.seconds * 1000:10.1f}{large.seconds / small.seconds:8.2f}"
        counts = f"{small.queries:6.0f}{large.queries:6.0f}{small.steps:10,.0f}{large.steps:12,.0f}"
        print(f"{times}{large.held * 1000:9.0f}{counts}  {name}", flush=True)
