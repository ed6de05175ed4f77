"""How an import is getting on."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from pbp.errors import Missing
from pbp.models import db, now
from pbp.models.base import Json
from pbp.models.campaigns import Transfer

RUNNING = ("reading", "ready", "writing")
# A process that is at work says so every second.
SILENCE = timedelta(seconds=60)
INTERRUPTED = "The server stopped before this import had finished. Nothing was kept, so send the files again."


@dataclass(frozen=True)
class TransferStatus:
    id: str
    state: str
    step: str
    percent: int
    summary: Json
    message: str
    choices: Json

    @property
    def campaign(self) -> str | None:
        return self.summary["campaign"] if self.state == "done" else None


def transfer_status(user_id: str, transfer_id: str) -> TransferStatus:
    found = db.session.get(Transfer, transfer_id, populate_existing=True)
    if found is None or found.user_id != user_id:
        raise Missing
    if found.state in RUNNING and found.alive_at < now() - SILENCE:
        return TransferStatus(found.id, "failed", "", 0, {}, INTERRUPTED, {})
    return TransferStatus(found.id, found.state, found.step, found.percent, found.summary, found.message, found.choices)


def running_transfer(user_id: str) -> str | None:
    mine = (Transfer.user_id == user_id, Transfer.state.in_(RUNNING), Transfer.alive_at > now() - SILENCE)
    return db.session.scalar(select(Transfer.id).where(*mine).limit(1))
