"""Checks an archive's rows against their tables. Nothing in the file is believed, its ids least of all."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, LargeBinary, Table

from pbp.db.campaign_tables import AUDIENCES
from pbp.errors import Invalid, require
from pbp.models.audience import EVERYONE, named, only
from pbp.models.base import Json, Moment
from pbp.transfer import tables

ID = re.compile("[0-9a-f]{16}")
LONGEST_TEXT = 200_000
# Leaves a campaign's clock room to run.
LARGEST_INTEGER = 2**30

Check = Callable[[Any], Any]


class References:
    """Holds every id to the archive's own rows, so that none can reach into another campaign."""

    def __init__(self) -> None:
        self.known: dict[str, set[object]] = defaultdict(set)
        self._awaited: dict[str, set[object]] = defaultdict(set)

    def define(self, table: str, key: object) -> None:
        require(key not in self.known[table], "it has the key of an earlier row")
        self.known[table].add(key)
        self._awaited[table].discard(key)

    def refer(self, table: str, key: object) -> Any:
        if key not in self.known[table]:
            self._awaited[table].add(key)
        return key

    def close(self) -> None:
        for table, keys in self._awaited.items():
            require(not keys, f"it refers to {table} that it does not hold")


class RowShape:
    """One table's columns. A column that is absent has its default, so that older archives open."""

    def __init__(self, table: Table, references: References, campaign_id: str) -> None:
        self.table, self.references = table, references
        columns = [each for each in tables.columns(table) if not isinstance(each.type, LargeBinary)]
        self.checks = [(column, column.name, column.nullable, self._check(column)) for column in columns]
        self.names = {column.name for column in columns}
        self.key = [column.name for column in table.primary_key if column.name != "campaign_id"]
        self.fixed = {"campaign_id": campaign_id} if "campaign_id" in table.c else {}
        self.clocks = self.names & {"clock", "position", "since", "pinned_at", "ended"}

    def read(self, given: object) -> Json:
        if not isinstance(given, dict):
            raise Invalid("it is not a JSON object")
        require(given.keys() <= self.names, "it has a field that this release does not know. A newer pbp may open it")
        row: Json = dict(self.fixed)
        for column, name, nullable, check in self.checks:
            value = given.get(name)
            if value is not None:
                try:
                    row[name] = check(value)
                except (ValueError, TypeError, OverflowError):
                    raise Invalid(f"“{name}” holds something that it cannot") from None
            else:
                row[name] = None if nullable else _default(column)
        key = row[self.key[0]] if len(self.key) == 1 else tuple(row[name] for name in self.key)
        self.references.define(self.table.name, key)
        return row

    def _check(self, column: Column[Any]) -> Check:
        plain, refer = _plain(column), self.references.refer
        if column.name in AUDIENCES:
            return lambda value: value if value == EVERYONE else only(refer("members", m) for m in named(plain(value)))
        if table := tables.target(column):
            return lambda value: refer(table, plain(value))
        if column.name == "id":
            return lambda value: _kept(value, ID.fullmatch(value))
        return plain


def _default(column: Column[Any]) -> object:
    default: Any = column.default
    require(default is not None and not column.primary_key, f"“{column.name}” is missing")
    return default.arg(None) if default.is_callable else default.arg


def _kept(value: Any, allowed: object) -> Any:
    if not allowed:
        raise ValueError
    return value


def _moment(value: str) -> datetime:
    moment = datetime.fromisoformat(value)
    return _kept(moment, moment.tzinfo and 1900 < moment.year < 9000).astimezone(UTC)  # type: ignore[no-any-return]


def _plain(column: Column[Any]) -> Check:
    kind = column.type
    if isinstance(kind, Moment):
        return _moment
    if isinstance(kind, Boolean):
        return lambda value: _kept(value, type(value) is bool)
    if isinstance(kind, Integer):
        largest = 2**63 - 1 if isinstance(kind, BigInteger) else LARGEST_INTEGER
        return lambda value: _kept(value, type(value) is int and abs(value) <= largest)
    if isinstance(kind, JSON):
        return lambda value: _kept(value, type(value) in (dict, list))
    return lambda value: _kept(value, type(value) is str and len(value) <= LONGEST_TEXT)
