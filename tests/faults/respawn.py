"""Runs gunicorn with these arguments, and again each time that it is killed.

Importing takes most of a start, so it is done once, here. This process never opens the database.
"""

import os
import sys
import time
import warnings
from importlib import import_module

from gevent import monkey

if __name__ == "__main__":
    # As a worker does before it imports the application. Forks and signals are gunicorn's business.
    monkey.patch_all(os=False, subprocess=False, signal=False)
    warnings.simplefilter("ignore", monkey.MonkeyPatchWarning)
    for module in ("pbp.app", "pbp.delivery.courier", "psycopg"):
        import_module(module)
    gunicorn = import_module("gunicorn.app.wsgiapp")
    for _ in range(200):
        if not os.fork():
            sys.exit(gunicorn.run())
        if not os.WIFSIGNALED(os.wait()[1]):
            break
        time.sleep(0.1)
