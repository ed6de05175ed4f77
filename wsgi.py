"""For any WSGI server: `gunicorn --worker-class gevent wsgi:app`."""

import sys

from pbp.app import create_app, setup_notice
from pbp.notifications import worker

app = application = create_app()
worker.start(app)

if notice := setup_notice(app, "<this server's address>"):
    print(notice, file=sys.stderr, flush=True)
