"""Prints how many queries the page at the given path takes, signed in."""

import sys

import django

django.setup()

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

client = Client(SERVER_NAME="127.0.0.1")
client.force_login(User.objects.get(username="user0"))
client.get(sys.argv[1])
with CaptureQueriesContext(connection) as queries:
    assert client.get(sys.argv[1]).status_code == 200
print(len(queries))
