"""A campaign that has been read and checked, and waits in temporary files for the word to write it."""

import pickle
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO

from pbp.models.base import Json
from pbp.transfer.importing.channels import Channels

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
    name: str
    file: IO[bytes]

    @property
    def size(self) -> int:
        at = self.file.tell()
        size = self.file.seek(0, 2)
        self.file.seek(at)
        return size


@dataclass
class ImportPlan:
    """Its files have no names, so they go with the process however that ends."""

    source: str = ""
    campaign: Json = field(default_factory=dict)
    # The ledger file's last checkpoint, by which its key hands over to a new one.
    checkpoint: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    # For the summary. A scene has its `id`, `title`, `private` and `posts`, and a speaker its `name` and `posts`.
    # In a chat, a scene also has the ids of its `threads`, and a speaker the names of its `characters`.
    scenes: list[Json] = field(default_factory=list)
    speakers: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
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
        if table not in self._files:
            self._files[table] = self.closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        starts = self._starts[table]
        if table == "revisions":
            self.revisions[row["id"]] = self.counts[table]
        elif table == "rolls":
            self.rolls.setdefault(row["post_id"], []).append(self.counts[table])
        starts.append(starts[-1] + self._files[table].write(pickle.dumps(row)))
        self.counts[table] += 1

    def row(self, table: str, number: int) -> Json:
        """Only once all of that table has been added."""
        file, starts = self._files[table], self._starts[table]
        file.seek(starts[number])
        row: Json = pickle.loads(file.read(starts[number + 1] - starts[number]))
        return row

    def replace_revision(self, row: Json) -> None:
        self._files["revisions"].seek(0, 2)
        self.add("revisions", row)

    def batches(self, table: str) -> Iterator[list[Json]]:
        """Revisions come in the order of their ids, so that a batch touches few pages of their indexes."""
        starts, held = self._starts[table], 0
        numbers = map(self.revisions.__getitem__, sorted(self.revisions)) if table == "revisions" else None
        batch = []
        for number in numbers or range(self.counts[table]):
            batch.append(self.row(table, number))
            held += starts[number + 1] - starts[number]
            if len(batch) >= BATCH_ROWS or held >= BATCH_BYTES:
                yield batch
                batch, held = [], 0
        if batch:
            yield batch

    def summary(self, name: str | None = None, private: Collection[str] = ()) -> Json:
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
