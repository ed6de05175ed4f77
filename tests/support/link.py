"""A slow link to the application, on which the test says when each form arrives and when it is answered."""

import threading
from dataclasses import dataclass, field
from io import BytesIO
from queue import Queue

from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.test import run_wsgi_app
from werkzeug.wrappers import Request, Response

PATIENCE_SECONDS = 30


class UnloggedHandler(WSGIRequestHandler):
    def log(self, *_):
        pass


@dataclass
class Held:
    """A request on its way."""

    app: object
    environ: dict
    body: bytes
    answers: Queue = field(default_factory=Queue)

    def deliver(self):
        """Gives the request to the application, and returns the response. It can be delivered again."""
        environ = self.environ | {"wsgi.input": BytesIO(self.body)}
        return Response(*run_wsgi_app(self.app, environ, buffered=True))

    def answer(self, response=None):
        self.answers.put(response or self.deliver())


class SlowLink:
    """Serves an application on loopback, with no background work. It holds the forms that are sent to `watched`."""

    def __init__(self, app):
        self.app, self.watched, self.held = app, None, Queue()
        self.server = make_server("127.0.0.1", 0, self, threaded=True, request_handler=UnloggedHandler)
        self.url = f"http://127.0.0.1:{self.server.port}"

    def __call__(self, environ, start_response):
        request = Request(environ)
        is_watched = request.method == "POST" and request.path == self.watched
        if not is_watched and request.headers.get("Sec-Fetch-Dest") == "empty":
            # What a script does by itself, such as marking posts as read, would blur what the form did.
            return Response(status=204)(environ, start_response)
        if not is_watched:
            return self.app(environ, start_response)
        held = Held(self.app, environ, request.get_data())
        if "preview" in request.form:
            held.answer()
        else:
            self.held.put(held)
        return held.answers.get()(environ, start_response)

    def next(self):
        return self.held.get(timeout=PATIENCE_SECONDS)

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
