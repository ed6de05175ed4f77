"""Finds out what some files are, and reads them into a plan. Nothing is written to the database."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import PurePath
from typing import IO

import ijson
from sqlalchemy import exists, select

from pbp.errors import Conflict, Refusal
from pbp.models import Campaign, db
from pbp.models.campaigns import Transfer
from pbp.transfer import tables
from pbp.transfer.archives import reader
from pbp.transfer.importing import zips
from pbp.transfer.importing.plan import MAX_BYTES, MAX_FILES, ImportPlan, Progress, Source
from pbp.transfer.sources import discord, rolegate
from pbp.transfer.sources.chat import Chat
from pbp.transfer.sources.converter import ChatConverter
from pbp.transfer.sources.folder import ExportFile, Folder, in_zip, received
from pbp.transfer.sources.stream import JsonStream
from pbp.transfer.sources.values import label

TOO_LARGE = f"That is more than the {MAX_BYTES / 1e9:g} GB that one import can take."
AS_JSON = "If it is from DiscordChatExporter, export again with --format Json"
# How a file starts, and why it is not one that can be imported.
WRONG_KINDS = {
    r"\Z": "it is empty",
    r"<": f"it is a web page, not JSON. {AS_JSON}",
    r'"?AuthorID': f"it is a CSV file, not JSON. {AS_JSON}",
    r"={10}": f"it is plain text, not JSON. {AS_JSON}",
    r"SQLite format 3": "it is a backup of a whole server, which pbp restore takes",
    r'\{\s*"format":\s*"pbp-ledger': "it is a ledger, which holds only rolls. Download the campaign’s archive instead",
    r"[^\[{]": "it is not a pbp archive, nor JSON from DiscordChatExporter or Rolegate",
}


@contextmanager
def read_files(sources: Sequence[Source], progress: Progress, found: Sequence[ExportFile] = ()) -> Iterator[ImportPlan]:
    """Reads and checks an import's files, and gives its plan for the length of the block.

    `sources` were picked one by one, or uploaded under their paths in a folder. `found` are in folders on disk.
    """
    if sum(source.size for source in sources) > MAX_BYTES:
        raise Refusal(TOO_LARGE, field="files")
    plan = ImportPlan()
    with plan.closing:
        _read(sources, list(found), plan, progress)
        yield plan


def _read(sources: Sequence[Source], found: list[ExportFile], plan: ImportPlan, progress: Progress) -> None:
    chosen = []
    with ExitStack() as stack:
        for source in sources:
            if "/" in source.name and len(sources) > 1:
                found.append(received(source))
            elif not _head(source.file).startswith(b"PK"):
                chosen.append(received(source))
            else:
                zipped = in_zip(stack.enter_context(zips.opened(source)), source.name)
                if any(each.name == tables.MANIFEST for each in zipped):
                    if len(sources) > 1:
                        raise Refusal("An archive is a whole campaign, so import it by itself.", field="files")
                    reader.read(source, plan, progress, ensure_new)
                    return
                found += zipped
        _read_chat(Folder(chosen, found), plan, progress)


def ensure_new(campaign_id: str) -> None:
    """Refuses a campaign that is on this server already.

    What an unfinished import or deletion left does not count: writing clears it away first.
    """
    hidden = exists().where(Transfer.unfinished == campaign_id)
    if db.session.scalar(select(Campaign.id).where(Campaign.id == campaign_id, ~hidden)):
        raise already_here(campaign_id)


def already_here(campaign_id: str) -> Conflict:
    """The error for importing a campaign that this server has."""
    return Conflict(f"The campaign {campaign_id} is already on this server. Its owner would have to delete it first.")


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(4096)


def _read_chat(folder: Folder, plan: ImportPlan, progress: Progress) -> None:
    total = sum(file.size for file in folder.chats)
    if not folder.chats:
        raise Refusal(f"That is not pbp’s archive, and there is no JSON file in it. {AS_JSON}.", field="files")
    if len(folder.chats) > MAX_FILES:
        raise Refusal(f"That is more than the {MAX_FILES} JSON files that one import can take.", field="files")
    if total > MAX_BYTES:
        raise Refusal(TOO_LARGE, field="files")
    done = 0

    def report(bytes_read: int) -> None:
        progress("Reading the messages", (done + bytes_read) / (total or 1))

    with closing(Chat()) as chat:
        for file in folder.chats:
            if file in folder.attached:
                continue
            try:
                with file.open() as opened:
                    service = _read_file(opened, JsonStream(opened, report), chat, partial(folder.find, file))
            except Refusal as refusal:
                raise Refusal(f"{file.name} cannot be imported: {refusal.message}.") from None
            if plan.source not in ("", service):
                raise Refusal("These files are from both Discord and Rolegate. Import one game at a time.")
            plan.source = service
            done += file.size
        ChatConverter(chat, folder, plan).fill(_campaign_name(chat, folder), progress)


def _campaign_name(chat: Chat, folder: Folder) -> str:
    """The name of the chat's server, or else of its first file."""
    if names := chat.server_names - {""}:
        return min(names)
    return label(PurePath(folder.chats[0].name).stem, 100) or "Imported game"


def _read_file(file: IO[bytes], stream: JsonStream, chat: Chat, find: discord.Find) -> str:
    """Adds a file's messages to the chat, and returns the name of the service that it is from."""
    try:
        head = _head(file)
        file.seek(0)
        start = head.decode(json.detect_encoding(head), "replace").lstrip()
        for pattern, cause in WRONG_KINDS.items():
            if re.match(pattern, start):
                raise Refusal(cause)
        stream.start()
        is_discord = stream.event == "start_map"
        if is_discord:
            discord.read(stream, chat, find)
        else:
            rolegate.read(stream, chat)
        stream.finish()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        if stream.ran_out or getattr(error, "reason", "") == "unexpected end of data":
            raise Refusal("it ends too soon, so it was cut short. Export or download it again") from None
        kind = "UTF-8 text" if isinstance(error, UnicodeError) else "well-formed JSON"
        raise Refusal(f"it is not {kind}. Use the file just as it was exported") from None
    finally:
        stream.text.detach()
    return discord.NAME if is_discord else rolegate.NAME
