"""The plan of an import, which holds a checked campaign until it is written, and the limits of one."""

import pickle
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO

from pbp.models.base import Json
from pbp.transfer.importing.channels import Channels
from pbp.transfer.progress import paced

MAX_BYTES = 2 * 10**9
MAX_POSTS = 1_000_000
MAX_PLACEHOLDERS = 2_000
MAX_SCENES = 5_000
MAX_FILES = 500
MAX_PICTURES = 50_000
MAX_PICTURE_BYTES = 20_000_000
# What one transaction writes, at most.
BATCH_ROWS = 1000
BATCH_BYTES = 2_000_000

# A plan's `source` when it is pbp's own archive. A chat's is the name of its service.
FROM_ARCHIVE = "pbp"

# Told what is being done, and how much of it is done, from 0 to 1.
Progress = Callable[[str, float], None]


@dataclass
class Source:
    """A file that was sent to be imported."""

    name: str
    file: IO[bytes]

    @property
    def size(self) -> int:
        """Its length in bytes."""
        at = self.file.tell()
        size = self.file.seek(0, 2)
        self.file.seek(at)
        return size


@dataclass
class ImportPlan:
    """A campaign's rows, in temporary files, and what its summary says.

    The files have no names, so they go with the process however that ends.
    """

    source: str = ""
    campaign: Json = field(default_factory=dict)
    # The ledger file's last checkpoint, by which its key hands over to a new one.
    checkpoint: str | None = None
    # Rows by table, and for a chat also its "imported rolls", "whispers" and "withheld" posts.
    counts: Counter[str] = field(default_factory=Counter)
    # For the summary. A scene has its `id`, `title`, `private` and `posts`, and a speaker its `name` and `posts`.
    # In a chat, a scene also has the ids of its `threads`, and a speaker the names of its `characters`.
    scenes: list[Json] = field(default_factory=list)
    speakers: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The first posts that only the GMs will see, since their markup looks like a mistyped secret.
    withheld: list[Json] = field(default_factory=list)
    channels: Channels = field(default_factory=Channels)

    closing: ExitStack = field(default_factory=ExitStack)
    _files: dict[str, IO[bytes]] = field(default_factory=dict)
    # Where each row of a table starts in its file, and where the last one ends.
    _starts: dict[str, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("q", [0])))
    # Row numbers: of each revision, and of each post's rolls.
    revisions: dict[str, int] = field(default_factory=dict)
    rolls: dict[str, list[int]] = field(default_factory=dict)

    def add(self, table: str, row: Json) -> None:
        """Appends a row to a table."""
        if table not in self._files:
            self._files[table] = self.closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        starts = self._starts[table]
        if table == "revisions":
            self.revisions[row["id"]] = self.counts[table]
        elif table == "rolls":
            self.rolls.setdefault(row["post_id"], []).append(self.counts[table])
        written = self._files[table].write(pickle.dumps(row))
        starts.append(starts[-1] + written)
        self.counts[table] += 1

    def row(self, table: str, number: int) -> Json:
        """Reads a row back by its number. All of that table must have been added."""
        file = self._files[table]
        starts = self._starts[table]
        file.seek(starts[number])
        row: Json = pickle.loads(file.read(starts[number + 1] - starts[number]))
        return row

    def rows(self, table: str) -> Iterator[Json]:
        """Reads a table's rows back. All of that table must have been added."""
        for number in paced(self._writing_order(table)):
            yield self.row(table, number)

    def replace_revision(self, row: Json) -> None:
        """Puts a changed revision in place of the one with its id."""
        self._files["revisions"].seek(0, 2)
        self.add("revisions", row)

    def batches(self, table: str) -> Iterator[list[Json]]:
        """A table's rows, in lists that one transaction can write."""
        starts = self._starts[table]
        batch = []
        size = 0
        for number in self._writing_order(table):
            batch.append(self.row(table, number))
            size += starts[number + 1] - starts[number]
            if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
                yield batch
                batch = []
                size = 0
        if batch:
            yield batch

    def _writing_order(self, table: str) -> Iterable[int]:
        if table == "revisions":
            # In the order of their ids, so that a batch touches few pages of their indexes.
            return (self.revisions[revision_id] for revision_id in sorted(self.revisions))
        return range(self.counts[table])

    def summary(self, name: str | None = None, private: Collection[str] = ()) -> Json:
        """What the GM is shown before confirming, with the name and the private scenes that they chose."""
        return {
            "campaign": self.campaign["id"],
            "name": name or self.campaign["name"],
            "source": self.source,
            "posts": self.counts["posts"],
            "verified_rolls": self.counts["rolls"],
            "imported_rolls": self.counts["imported rolls"],
            "whispers": self.counts["whispers"],
            "scenes": [scene | {"private": scene["private"] or scene["id"] in private} for scene in self.scenes],
            "speakers": self.speakers,
            "gm_only_count": self.counts["withheld"],
            "gm_only": self.withheld,
            "notes": self.notes,
        }
