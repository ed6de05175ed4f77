"""Clients of a real server."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager


def _request(server, person, method, path, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    headers = {"Authorization": f"Bearer {person.token}", "Content-Type": "application/json"}
    connection.request(method, f"/api/v1{path}", body and json.dumps(body), headers)
    return connection


def at_once(server, calls):
    """Sends each `(person, method, path, body)` on its own connection, together. Returns statuses and answers."""
    start = threading.Barrier(len(calls))

    def send(call):
        start.wait()
        with closing(_request(server, *call)) as connection:
            response = connection.getresponse()
            return response.status, json.loads(response.read() or "null")

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(send, calls))


@contextmanager
def wake_ups(server, person, scene):
    """An iterator that yields once for each wake-up, and ends when the server closes the stream."""
    with closing(_request(server, person, "GET", f"/scenes/{scene}/events")) as connection:
        response = connection.getresponse()
        assert response.headers.get_content_type() == "text/event-stream"
        yield (line for line in response if line.startswith(b"data:"))
