"""The two answers that are sent bit by bit."""

from flask import Response, request, stream_with_context

from pbp import live
from pbp.access import Reader
from pbp.models import Scene
from pbp.transfer.ledger import ledger_file


def events(reader: Reader, scene: Scene) -> Response:
    # A server with one request to a process cannot spare it for a stream.
    body = live.listen(reader, scene.id) if request.environ["wsgi.multithread"] else live.POLL
    return Response(body, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})


def ledger(reader: Reader) -> Response:
    download = {"Content-Disposition": f'attachment; filename="ledger-{reader.campaign.id}.jsonl"'}
    return Response(
        stream_with_context(ledger_file(reader)), content_type="application/jsonl; charset=utf-8", headers=download
    )
