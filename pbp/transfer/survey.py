"""Finds out what some files are, and reads them into a plan. Nothing is written to the database."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import PurePath

import ijson
from sqlalchemy import exists, select

from pbp.errors import Conflict, Refusal
from pbp.models import Campaign, db
from pbp.models.campaigns import Transfer
from pbp.reading.pacing import give_way
from pbp.transfer import archive
from pbp.transfer.plan import MOST_BYTES, MOST_FILES, Plan, Progress, Source
from pbp.transfer.sources import discord, rolegate
from pbp.transfer.sources.casting import Casting
from pbp.transfer.sources.chat import Chat
from pbp.transfer.sources.stream import Stream, label

AS_JSON = "If it is from DiscordChatExporter, export again with --format Json"
# How a file starts, and why it is not one that can be imported.
STRANGERS = {
    r"\Z": "it is empty",
    r"<": f"it is a web page, not JSON. {AS_JSON}",
    r'"?AuthorID': f"it is a CSV file, not JSON. {AS_JSON}",
    r"={10}": f"it is plain text, not JSON. {AS_JSON}",
    r"SQLite format 3": "it is a backup of a whole server, which pbp restore takes",
    r'\{\s*"format":\s*"pbp-ledger': "it is a ledger, which holds only rolls. Download the campaign’s archive instead",
    r"[^\[{]": "it is not a pbp archive, nor JSON from DiscordChatExporter or Rolegate",
}


@contextmanager
def survey(sources: Sequence[Source], progress: Progress) -> Iterator[Plan]:
    if not 0 < len(sources) <= MOST_FILES:
        raise Refusal(f"Choose from 1 to {MOST_FILES} files.", field="files")
    if sum(source.size for source in sources) > MOST_BYTES:
        raise Refusal(f"That is more than the {MOST_BYTES / 1e9:g} GB that one import can take.", field="files")
    plan = Plan()
    with plan.closing:
        if not any(_head(source).startswith(b"PK") for source in sources):
            _read_chat(sources, plan, progress)
        elif len(sources) == 1:
            archive.read(sources[0], plan, progress, ensure_new)
        else:
            raise Refusal("An archive is a whole campaign, so import it by itself.", field="files")
        yield plan


def ensure_new(campaign_id: str) -> None:
    """What an unfinished import or deletion left does not count: writing clears it away first."""
    hidden = exists().where(Transfer.unfinished == campaign_id)
    if db.session.scalar(select(Campaign.id).where(Campaign.id == campaign_id, ~hidden)):
        raise already_here(campaign_id)


def already_here(campaign_id: str) -> Conflict:
    return Conflict(f"The campaign {campaign_id} is already on this server. Its owner would have to delete it first.")


def _head(source: Source) -> bytes:
    source.file.seek(0)
    return source.file.read(4096)


def _read_chat(sources: Sequence[Source], plan: Plan, progress: Progress) -> None:
    total, done = sum(source.size for source in sources) or 1, 0
    with closing(Chat()) as chat:
        for source in sources:

            def on_read(source: Source = source, done: int = done) -> None:
                progress("Reading the messages", (done + source.file.tell()) / total)
                give_way()

            try:
                service = _read_file(source, Stream(source, on_read), chat)
            except Refusal as refusal:
                raise Refusal(f"{source.name} cannot be imported: {refusal.message}.") from None
            if plan.source not in ("", service):
                raise Refusal("These files are from both Discord and Rolegate. Import one game at a time.")
            plan.source, done = service, done + source.size
        name = min(filter(None, chat.names), default="") or label(PurePath(sources[0].name).stem, 100)
        Casting(chat, plan).fill(name or "Imported game", progress)


def _read_file(source: Source, stream: Stream, chat: Chat) -> str:
    try:
        head = _head(source)
        source.file.seek(0)
        start = head.decode(json.detect_encoding(head), "replace").lstrip()
        for pattern, cause in STRANGERS.items():
            if re.match(pattern, start):
                raise Refusal(cause)
        stream.start()
        service = discord if stream.event == "start_map" else rolegate
        service.read(stream, chat)
        stream.finish()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        if stream.ran_out or getattr(error, "reason", "") == "unexpected end of data":
            raise Refusal("it ends too soon, so it was cut short. Export or download it again") from None
        kind = "UTF-8 text" if isinstance(error, UnicodeError) else "well-formed JSON"
        raise Refusal(f"it is not {kind}. Use the file just as it was exported") from None
    finally:
        stream.text.detach()
    return str(service.NAME)
