"""Runs an import in the background, for the pages and the API.

The process that took the upload keeps the files and does all of the work. Any process can show its progress, confirm
it or cancel it, through its row in the database.
"""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict

from flask import Flask

from pbp.db.pacing import give_way
from pbp.db.session import release
from pbp.errors import Conflict, Problem
from pbp.models import db
from pbp.models.kinds import TransferState
from pbp.transfer.commands import begin_transfer, cancel_transfer, confirm_transfer, fail_transfer, report_progress
from pbp.transfer.importing.loading import FAULT, ImportOptions, load
from pbp.transfer.importing.plan import Source
from pbp.transfer.importing.reading import read_files
from pbp.transfer.queries import MAX_SILENCE, transfer_status

MAX_WAIT_SECONDS = 3600
REPORT_SECONDS = 1.0
POLL_SECONDS = 0.2

log = logging.getLogger(__name__)


def start(app: Flask, user_id: str, sources: Sequence[Source]) -> str:
    """Starts importing the files, and returns the import's id. The job closes them when it is done."""
    transfer_id = begin_transfer(user_id)

    def run() -> None:
        with app.app_context():
            _Job(user_id, transfer_id, sources).run()

    threading.Thread(target=run, daemon=True).start()
    return transfer_id


def confirm(user_id: str, transfer_id: str, choices: ImportOptions) -> None:
    """Checks the GM's choices, and lets their import be written."""
    status = transfer_status(user_id, transfer_id)
    if status.state != TransferState.READY:
        raise Conflict("This import is not waiting for you.")
    confirm_transfer(transfer_id, asdict(choices.checked(status.summary)))


def cancel(user_id: str, transfer_id: str) -> None:
    """Stops one of the user's imports."""
    cancel_transfer(transfer_status(user_id, transfer_id).id)


class _Job:
    def __init__(self, user_id: str, transfer_id: str, sources: Sequence[Source]) -> None:
        self.user_id = user_id
        self.id = transfer_id
        self.sources = sources
        self.reported_at = 0.0

    def run(self) -> None:
        try:
            with read_files(self.sources, self._report) as plan:
                self._close()
                report_progress(self.id, state=TransferState.READY, step="", summary=plan.summary())
                choices = self._wait_for_confirmation()
                load(plan, choices, self.user_id, self.id, self._report)
        except Problem as problem:
            fail_transfer(self.id, problem.message)
        except Exception:
            log.exception("An import failed")
            db.session.rollback()
            fail_transfer(self.id, FAULT)
        finally:
            self._close()

    def _close(self) -> None:
        for source in self.sources:
            source.file.close()

    def _report(self, step: str, done: float) -> None:
        """Stores the progress now and then, and lets this process answer requests."""
        if time.monotonic() > self.reported_at + REPORT_SECONDS:
            report_progress(self.id, step=step, percent=int(100 * done))
            self.reported_at = time.monotonic()
        give_way()

    def _wait_for_confirmation(self) -> ImportOptions:
        began = time.monotonic()
        last_heartbeat = began
        while (status := transfer_status(self.user_id, self.id)).state == TransferState.READY:
            if time.monotonic() > began + MAX_WAIT_SECONDS:
                raise Conflict(
                    "Nobody confirmed this import within an hour, so its files were let go. Send them again."
                )
            if time.monotonic() > last_heartbeat + MAX_SILENCE.total_seconds() / 6:
                report_progress(self.id)
                last_heartbeat = time.monotonic()
            release()
            time.sleep(POLL_SECONDS)
        if status.state != TransferState.WRITING:
            raise Conflict(status.message)
        return ImportOptions(**status.choices)
