"""Checks that every id in an archive names one of its own rows, so that none can reach into another campaign."""

from collections import defaultdict

from sqlalchemy import Table

from pbp.db.campaign_tables import audience_columns
from pbp.errors import require
from pbp.models.audience import EVERYONE, named, only
from pbp.models.base import Json
from pbp.transfer import tables


class References:
    """The keys that the archive's rows have, and those that they refer to, by table."""

    def __init__(self) -> None:
        self.known: dict[str, set[object]] = defaultdict(set)
        self._awaited: dict[str, set[object]] = defaultdict(set)

    def define(self, table: str, key: object) -> None:
        """Notes that a row has this key, which no earlier row may have."""
        require(key not in self.known[table], "it has the key of an earlier row")
        self.known[table].add(key)
        self._awaited[table].discard(key)

    def refer(self, table: str, key: object) -> None:
        """Notes that a row with this key must come, if it has not yet."""
        if key not in self.known[table]:
            self._awaited[table].add(key)

    def finish(self) -> None:
        """Raises `Invalid` if a row that was referred to never came."""
        for table, keys in self._awaited.items():
            require(not keys, f"it refers to {table} that it does not hold")


class TableReferences:
    """Tells `References` of the keys, ids and audiences in one table's rows."""

    def __init__(self, table: Table, references: References) -> None:
        self.table_name = table.name
        self.references = references
        columns = tables.columns(table)
        self.key_names = [column.name for column in table.primary_key if column.name != "campaign_id"]
        self.audience_names = audience_columns(table) & {column.name for column in columns}
        self.targets = {column.name: target for column in columns if (target := tables.target(column))}

    def add(self, row: Json) -> None:
        """Notes a row's key and all that it refers to, and writes its audiences in their usual form."""
        for name, target in self.targets.items():
            if row[name] is not None:
                self.references.refer(target, row[name])
        for name in self.audience_names:
            if row[name] not in (None, EVERYONE):
                members = named(row[name])
                row[name] = only(members)
                for member in members:
                    self.references.refer("members", member)
        key = tuple(row[name] for name in self.key_names)
        self.references.define(self.table_name, key[0] if len(key) == 1 else key)
