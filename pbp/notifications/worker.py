"""The background of one server process. Each channel has a thread while it has work, so none holds up another."""

import logging
import os
import threading
import time

from flask import Flask

from pbp.effects.outbox import bell
from pbp.models import db
from pbp.notifications import dispatch
from pbp.transfer.commands import sweep_transfers
from pbp.transfer.queries import SILENCE

# How late a deadline, a retry, or the work of a process that died can be.
LOOK_SECONDS = 3

log = logging.getLogger(__name__)


class OutboxWorker:
    def __init__(self, app: Flask) -> None:
        self.app = app
        self.busy: set[str] = set()
        self.stopped = False

    def stop(self) -> None:
        """Waits for nothing. A message that is cut off is sent again when its lease ends."""
        self.stopped = True
        bell.set()

    def watch(self) -> None:
        while not self.stopped:
            bell.wait(LOOK_SECONDS)
            bell.clear()
            try:
                with self.app.app_context():
                    waiting = set() if self.stopped else set(dispatch.ready()) - self.busy
            except Exception as error:
                log.warning("Cannot read the outbox: %s", error)
                continue
            for channel in waiting:
                self.busy.add(channel)
                threading.Thread(target=self._work, args=(channel,), daemon=True).start()

    def tidy(self) -> None:
        """Removes what a crash left of an import or a deletion, once it is certain that nobody is at work on it."""
        time.sleep(SILENCE.total_seconds() + 1)
        try:
            with self.app.app_context():
                if not self.stopped:
                    sweep_transfers()
        except Exception as error:
            log.warning("Cannot clear up after unfinished imports: %s", error)

    def _work(self, channel: str) -> None:
        try:
            with self.app.app_context():
                while not self.stopped and dispatch.take_one(channel):
                    # Under gevent this lets requests in, which SQLite's calls never do.
                    time.sleep(0.001)
        except Exception as error:
            log.warning("Cannot work on the outbox: %s", error)
            time.sleep(LOOK_SECONDS)
        finally:
            self.busy.discard(channel)
            # Work that came while this thread was finishing rang in vain.
            bell.set()


def start(app: Flask) -> None:
    """For a process that serves requests. Making an application does not start this."""
    if "courier" not in app.extensions:
        _begin(app)
        # Some servers load the application and then fork, which threads do not survive.
        os.register_at_fork(after_in_child=lambda: _begin_again(app))


def _begin(app: Flask) -> None:
    courier = app.extensions["courier"] = OutboxWorker(app)
    for work in (courier.watch, courier.tidy):
        threading.Thread(target=work, daemon=True).start()


def _begin_again(app: Flask) -> None:
    app.extensions["courier"].stopped = True
    with app.app_context():
        db.engine.dispose(close=False)
    _begin(app)
