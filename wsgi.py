"""For any WSGI server: `gunicorn --worker-class gevent wsgi:app`."""

import sys

from pbp.app import create_app, setup_notice
from pbp.cli.background import start_background

app = application = create_app()
start_background(app)

if notice := setup_notice(app, "<this server's address>"):
    print(notice, file=sys.stderr, flush=True)
