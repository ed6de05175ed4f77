"""Messages from another service, gathered in any order and then made into a campaign's rows."""

import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from pbp.errors import Refusal
from pbp.models import now
from pbp.transfer.plan import MOST_PLACES, MOST_POSTS, MOST_SCENES


class Speaker(NamedTuple):
    key: str
    name: str
    character: str | None
    # Whether `name` is that of a person, and not only the character's again.
    named: bool = False


@dataclass
class Channel:
    key: str
    title: str
    private: bool
    ooc: bool = False
    topic: str = ""
    # The speakers who could read it. With none, those who spoke in it.
    seated: set[str] = field(default_factory=set)


class Message(NamedTuple):
    key: str
    at: datetime | None
    speaker: Speaker
    text: str
    narration: bool = False
    reply_to: str = ""
    whispered_to: list[str] | None = None
    language: str = ""
    edited_at: datetime | None = None
    pinned: bool = False
    rolls: int = 0


class Chat:
    """Sorts on disk, and keeps one of each message however many files hold it."""

    def __init__(self) -> None:
        self.sorter = sqlite3.connect("")
        self.sorter.execute(
            "CREATE TABLE messages (key TEXT PRIMARY KEY, at REAL, edited REAL, part INT, message BLOB)"
        )
        self.parts: list[str] = []
        self.channels: dict[str, Channel] = {}
        self.speakers: dict[str, Speaker] = {}
        self._as_of: dict[str, tuple[object, ...]] = {}
        # By language, those who are seen to speak it.
        self.fluent: dict[str, set[str]] = defaultdict(set)
        self.names: set[str] = set()
        self.notes: set[str] = set()
        self.left_out: Counter[str] = Counter()
        self.count = 0

    def close(self) -> None:
        self.sorter.close()

    def new_part(self) -> int:
        """A run of messages, whose channel the file may name only after them."""
        self.parts.append("")
        return len(self.parts) - 1

    def assign(self, part: int, channel: Channel) -> None:
        self.parts[part] = channel.key
        known = self.channels.setdefault(channel.key, channel)
        known.private |= channel.private
        known.seated |= channel.seated
        if len(self.channels) > MOST_SCENES:
            raise Refusal(f"that makes more than {MOST_SCENES:,} scenes, which is the limit")

    def mention(self, speaker: Speaker, at: float = -1e18) -> str:
        """A speaker goes by their latest name."""
        rank = (speaker.named, at, speaker.character or "", speaker.name)
        if rank > self._as_of.get(speaker.key, ()):
            self.speakers[speaker.key], self._as_of[speaker.key] = speaker, rank
            if len(self.speakers) > MOST_PLACES:
                raise Refusal(f"that makes more than {MOST_PLACES:,} speakers, which is the limit")
        return speaker.key

    def add(self, part: int, message: Message) -> None:
        if not message.text:
            self.left_out["empty messages"] += 1
            return
        self.count += 1
        if self.count > MOST_POSTS:
            raise Refusal(f"that makes more than {MOST_POSTS:,} messages, which is the limit")
        at, edited = (time and time.timestamp() for time in (message.at, message.edited_at))
        self.mention(message.speaker, at or 0)
        if message.language:
            self.fluent[message.language].add(message.speaker.key)
        key = message.key or sha256(f"{at} {message.speaker.key} {message.text}".encode()).hexdigest()
        # As plain tuples, which are several times as quick to store.
        self.sorter.execute(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET edited = excluded.edited, message = excluded.message WHERE excluded.edited > edited",
            (key, at, edited or 0, part, pickle.dumps((*message[:2], (*message.speaker,), *message[3:]))),
        )

    def in_order(self) -> Iterator[tuple[Channel, Message, datetime]]:
        """By time. Both services number messages as they come, so one with no time follows the number before it."""
        by_number = "length(key), key"
        if self.sorter.execute("SELECT 1 FROM messages WHERE at IS NULL").fetchone():
            self.notes.add("Some messages have no time. Each is given that of the one before it.")
            latest = f"SELECT key, max(at) OVER (ORDER BY {by_number}) AS at FROM messages"
            earliest = "(SELECT min(at) FROM messages)"
            self.sorter.execute(
                f"UPDATE messages SET at = coalesce(known.at, {earliest}) FROM ({latest}) AS known "
                "WHERE known.key = messages.key AND messages.at IS NULL"
            )
        today = now()
        # Only the small columns are sorted, so that the one step which cannot pause is short.
        order = self.sorter.execute(f"SELECT rowid FROM messages ORDER BY at, {by_number}")
        for (row,) in order:
            at, part, stored = self.sorter.execute(
                "SELECT at, part, message FROM messages WHERE rowid = ?", (row,)
            ).fetchone()
            key, sent, speaker, *rest = pickle.loads(stored)
            message = Message(key, sent, Speaker(*speaker), *rest)
            when = message.at or (today if at is None else datetime.fromtimestamp(at, today.tzinfo))
            yield self.channels[self.parts[part]], message, when
