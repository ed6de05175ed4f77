"""Says how an import is getting on."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from pbp.errors import Missing
from pbp.models import db, now
from pbp.models.base import Json
from pbp.models.campaigns import Transfer
from pbp.models.kinds import TransferState

RUNNING = (TransferState.READING, TransferState.READY, TransferState.WRITING)
# A process that is at work says so every second. After this long without a word, it is taken for dead.
MAX_SILENCE = timedelta(seconds=60)
INTERRUPTED = "The server stopped before this import had finished. Nothing was kept, so send the files again."


@dataclass(frozen=True)
class TransferStatus:
    """An import's state and progress, as its page and the API show them."""

    id: str
    state: str
    step: str
    percent: int
    summary: Json
    message: str
    choices: Json

    @property
    def campaign(self) -> str | None:
        """The new campaign's id, once the import is done."""
        return self.summary["campaign"] if self.state == TransferState.DONE else None


def transfer_status(user_id: str, transfer_id: str) -> TransferStatus:
    """The status of one of a user's imports. One whose process has died is shown as failed."""
    found = db.session.get(Transfer, transfer_id, populate_existing=True)
    if found is None or found.user_id != user_id:
        raise Missing
    if found.state in RUNNING and found.alive_at < now() - MAX_SILENCE:
        return TransferStatus(
            found.id, TransferState.FAILED, step="", percent=0, summary={}, message=INTERRUPTED, choices={}
        )
    return TransferStatus(found.id, found.state, found.step, found.percent, found.summary, found.message, found.choices)


def running_transfer(user_id: str) -> str | None:
    """The id of an import that the user has under way, if any."""
    mine = (Transfer.user_id == user_id, Transfer.state.in_(RUNNING), Transfer.alive_at > now() - MAX_SILENCE)
    return db.session.scalar(select(Transfer.id).where(*mine).limit(1))
