"""Spirit's own project settings, in production mode on SQLite with rate limits and mail off."""

import os

from spirit.extra.project_template.project_name.settings.base import *  # noqa: F403

PEER_DIR = os.environ["PEER_DIR"]
DEBUG = False
SECRET_KEY = "benchmark-only"
ALLOWED_HOSTS = ["127.0.0.1"]
ST_SITE_URL = "http://127.0.0.1/"
ST_RATELIMIT_ENABLE = False
ROOT_URLCONF = "spirit.extra.project_template.project_name.urls"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
MEDIA_ROOT = f"{PEER_DIR}/media"
STATIC_ROOT = f"{PEER_DIR}/static"
HAYSTACK_CONNECTIONS["default"]["PATH"] = f"{PEER_DIR}/index"  # noqa: F405
LOGGING = {"version": 1}
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": f"{PEER_DIR}/db.sqlite",
        "CONN_MAX_AGE": None,
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA journal_mode=WAL"},
    }
}
