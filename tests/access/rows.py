"""The route table, collected from the files in routes/. Each file may hold three things.

ROUTES, a row to a line:

    200 403 404 404 404 401  POST /api/v1/posts/{held}/return  reason='Too long'

The statuses are those of the GM, the player, the second player, the spectator, the outsider and somebody
signed out. Then come the method, the address and the form's or the JSON's fields. `LOOK` is a POST that stores
nothing, which makes it a way out for the test of the one filter. `+name` calls `name(world, person)` after a
success, to undo what would spoil later rows.

Functions, each of which makes the `{name}` that it is called: `def held(world)` returns a held post's id, and
may ask for `world["scene"]`. What a successful write used is made anew, unless it is marked `@lasting`.

HIDDEN, which for an argument of an address names things that the second player must not know of.
"""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import getmembers, isfunction
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.cast import Browser

ROLES = ("gm", "player", "second", "spectator", "outsider", "signed out")


def lasting(make):
    make.lasting = True
    return make


@dataclass(frozen=True)
class Row:
    statuses: dict
    verb: str
    address: str
    fields: dict
    afterwards: list

    @classmethod
    def parse(cls, line):
        words = shlex.split(line)
        verb, address, *rest = words[len(ROLES) :]
        fields = dict(word.split("=", 1) for word in rest if word[0] != "+")
        statuses = dict(zip(ROLES, map(int, words[: len(ROLES)]), strict=True))
        return cls(statuses, verb, address, fields, [word[1:] for word in rest if word[0] == "+"])

    def __str__(self):
        return f"{self.verb} {self.address}"

    @property
    def method(self):
        return "POST" if self.verb == "LOOK" else self.verb

    @property
    def is_api(self):
        return self.address.startswith("/api/")

    @property
    def reads(self):
        return self.verb in ("GET", "LOOK")

    def route(self, app):
        """The rule that answers this row, and its arguments: a `{name}` for each that is one."""
        names = re.findall(r"\{\w+\}", self.address)
        path = fill(urlsplit(self.address).path, lambda name: 900_000 + names.index(f"{{{name}}}"))
        path = path.replace("/static/VERSION", app.static_url_path)
        rule, arguments = app.url_map.bind("localhost").match(path, self.method, return_rule=True)
        named = {str(900_000 + place): name for place, name in enumerate(names)}
        return rule, {key: named.get(str(value), value) for key, value in arguments.items()}

    def send(self, app, person, things):
        """`things` gives the value of each `{name}`."""
        address = fill(self.address, things).replace("/static/VERSION", app.static_url_path)
        fields = {name: fill(value, things) for name, value in self.fields.items()}
        if self.is_api:
            headers = {"Authorization": f"Bearer {person.token}"} if hasattr(person, "token") else {}
            body = {name: _json(self.fields[name], value) for name, value in fields.items()}
            return person.client.open(address, method=self.method, json=body or None, headers=headers, buffered=True)
        return person.get(address, buffered=True) if self.method == "GET" else person.send(address, **fields)


def fill(template, things):
    return re.sub(r"\{(\w+)\}", lambda found: str(things(found[1])), template)


def _json(written, value):
    if not re.fullmatch(r"\{\w+\}", written):
        with suppress(ValueError):
            return json.loads(value)
    return value


@cache
def _areas():
    files = sorted((Path(__file__).parent / "routes").glob("*.py"))
    return [import_module(f"tests.access.routes.{file.stem}") for file in files]


@cache
def rows():
    lines = (line.strip() for area in _areas() for line in getattr(area, "ROUTES", "").splitlines())
    return [Row.parse(line) for line in lines if line and not line.startswith("#")]


def hidden(argument):
    return [name for area in _areas() for name in getattr(area, "HIDDEN", {}).get(argument, ())]


@cache
def makers():
    found = {}
    for area in _areas():
        for name, make in getmembers(area, isfunction):
            if make.__module__ == area.__name__ and not name.startswith("_"):
                assert name not in found, f"Two areas make {{{name}}}"
                found[name] = make
    return found


class World(dict):
    """The cast, and the things that rows ask for, each made when it is first needed."""

    def __init__(self, table):
        self.table, self.app, self.gm, self.player = table, table.app, table.gm, table.player

    def __missing__(self, name):
        self[name] = makers()[name](self)
        return self[name]

    def person(self, role):
        return Browser(self.app) if role == "signed out" else getattr(self.table, role)

    def send(self, row, person):
        response = row.send(self.app, person, self.__getitem__)
        if response.status_code < 400 and not row.reads:
            for name in [name for name in self if not hasattr(makers()[name], "lasting")]:
                del self[name]
            for name in row.afterwards:
                makers()[name](self, person)
        return response
