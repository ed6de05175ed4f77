"""Whole campaigns, coming in and going out."""

import re
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import IO

from flask import Response, current_app, request, send_file
from flask_login import current_user

from pbp import text
from pbp.access import Reader
from pbp.accounts.queries import credential_holder
from pbp.db.session import release
from pbp.errors import Refusal
from pbp.http.context import View, is_api, visitor
from pbp.models import now
from pbp.transfer.exporting import export
from pbp.transfer.exporting.book import Edition, write_book
from pbp.transfer.importing import jobs
from pbp.transfer.importing.plan import MAX_BYTES, Source

# Flask takes 1,000 parts in a form, and each file is held open until it has been read.
MAX_UPLOADS = 900
MAX_PATH = 1000

# Each holds a database connection while it is written, and the rest are for the pages.
_presses = threading.BoundedSemaphore(2)


def archive(reader: Reader) -> Response:
    return _download(partial(export.write_archive, reader), _name(reader, "zip"), "application/zip")


def book(reader: Reader, edition: Edition) -> Response:
    return _download(partial(write_book, reader, edition), _name(reader, "html"), "text/html")


def _name(reader: Reader, ending: str) -> str:
    words = re.sub(r"\W+", "-", reader.campaign.name.lower()).strip("-")[:50]
    return f"{words or 'campaign'}-{now():%Y-%m-%d}.{ending}"


def _download(write: Callable[[IO[bytes]], None], name: str, mimetype: str) -> Response:
    """Written whole before it is sent, so that a slow download holds no snapshot and a fault is not a short file."""
    release()
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with _presses:
        write(file)
    return attachment(file, name, mimetype)


def attachment(file: IO[bytes], name: str, mimetype: str) -> Response:
    size = file.seek(0, 2)
    file.seek(0)
    response = send_file(file, mimetype, as_attachment=True, download_name=name, conditional=False, max_age=0)
    response.content_length = size
    response.headers["Cache-Control"] = "no-store"
    return response


def takes_imports(view: View) -> View:
    view.largest_upload = _allowance  # type: ignore[attr-defined]
    return view


def _allowance() -> int:
    """Asked before the body is read, so that only somebody who is signed in can fill the disk with one."""
    bearer = request.authorization
    known = credential_holder("api", (bearer and bearer.token) or "") if is_api() else current_user.is_authenticated
    release()
    return MAX_BYTES if known else 0


def start_import() -> str:
    """A browser sends each file of a folder under its path."""
    uploads = [each for name in ("files", "folder") for each in request.files.getlist(name) if each.filename]
    if not uploads:
        raise Refusal("Choose a file or a folder to import.", field="files")
    if len(uploads) > MAX_UPLOADS:
        raise Refusal(f"That is more than {MAX_UPLOADS} files. Send them in a ZIP file.", field="files")
    sources = []
    for upload in uploads:
        sources.append(Source(text.printable(upload.filename or "")[-MAX_PATH:], upload.stream))
        # The request would close it on its way out.
        upload.stream = BytesIO()
    return jobs.start(current_app._get_current_object(), visitor().id, sources)  # type: ignore[attr-defined]
