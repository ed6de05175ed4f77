from flask import Response, stream_with_context

from pbp.access import Reader
from pbp.doors.context import link
from pbp.reading.audit import Conditions
from pbp.transfer.spreadsheet import rolls_file


def rolls(reader: Reader, where: Conditions) -> Response:
    download = {"Content-Disposition": f'attachment; filename="rolls-{reader.campaign.id}.csv"'}
    return Response(stream_with_context(rolls_file(reader, where, link(""))), mimetype="text/csv", headers=download)
