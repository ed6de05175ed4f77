"""Files that are sent while they are being made: the ledger, and the spreadsheet of rolls."""

from collections.abc import Iterator

from flask import Response, stream_with_context

from pbp.access import Reader
from pbp.audit.filters import Conditions
from pbp.audit.ledger_file import ledger_file
from pbp.audit.spreadsheet import rolls_file
from pbp.db.session import release
from pbp.http.context import link


def ledger(reader: Reader) -> Response:
    """The campaign's ledger, as a download. Entries that the reader may not see are sealed."""
    name = f"ledger-{reader.campaign.id}.jsonl"
    return _download(ledger_file(reader), name, "application/jsonl; charset=utf-8")


def rolls(reader: Reader, where: Conditions) -> Response:
    """The rolls that meet the audit's filters, as CSV."""
    name = f"rolls-{reader.campaign.id}.csv"
    return _download(rolls_file(reader, where, link("")), name, "text/csv; charset=utf-8")


def _download(parts: Iterator[str], name: str, content_type: str) -> Response:
    def send() -> Iterator[str]:
        for part in parts:
            # A slow download must not keep a connection.
            release()
            yield part

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(stream_with_context(send()), content_type=content_type, headers=headers)
