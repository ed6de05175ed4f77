"""What lets a second worker do its share."""

import subprocess
import sys

from tests.support.machine import ROOT

WRITE_THEN_LOCK = """
from gevent import monkey
monkey.patch_all()
import fcntl, os, pathlib, sys
from pbp import app, config
from pbp.db.session import transaction

with app.create_app(config.Settings(config.sqlite_url(pathlib.Path(sys.argv[1])))).app_context():
    other = os.open(sys.argv[1], os.O_RDONLY)
    with transaction():
        pass
    fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
"""


def test_the_turn_to_write_passes_on_at_the_commit_even_under_gevent(tmp_path):
    run = subprocess.run([sys.executable, "-c", WRITE_THEN_LOCK, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
