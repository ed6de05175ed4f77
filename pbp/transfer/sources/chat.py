"""Messages from another service, gathered in any order and then made into a campaign's rows."""

import pickle
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from pbp.errors import Refusal
from pbp.markup.parsing.foreign import literal
from pbp.models import now
from pbp.transfer.importing.plan import MAX_PLACEHOLDERS, MAX_POSTS, MAX_SCENES

MAX_NAMES = 100_000
# Noncharacters, which hold a name's place until every file has been read.
_NAME_TO_COME = re.compile("\ufde0([^\ufde0-\ufde2]*)\ufde1([^\ufde0-\ufde2]*)\ufde2")


def name_of(key: str, otherwise: str) -> str:
    """Stands in a message for the name of a speaker, a role or a channel, until `Chat.with_names` fills it in."""
    return f"\ufde0{key}\ufde1{otherwise}\ufde2"


class Speaker(NamedTuple):
    key: str
    name: str
    is_character: bool = False


@dataclass
class Channel:
    key: str
    title: str
    private: bool
    ooc: bool = False
    topic: str = ""
    # The speakers who could read it. With none, those who spoke in it.
    seated: set[str] = field(default_factory=set)
    # What messages call it, after a "#".
    name: str = ""
    # For a thread, its channel. The name is for a file that has no key.
    parent_key: str = ""
    parent_name: str = ""


class Attachment(NamedTuple):
    name: str
    # Where it is among the export's files, and where on the web. Either may be empty.
    path: str
    link: str
    spoiler: bool


class Reaction(NamedTuple):
    emoji: str
    total: int
    # The keys of those who reacted, as far as the export lists them.
    speakers: list[str]


class ChatMessage(NamedTuple):
    key: str
    at: datetime | None
    speaker: Speaker
    text: str
    narration: bool = False
    # The name that it is shown under, if that is not its speaker's.
    voice: str = ""
    reply_to: str = ""
    whispered_to: list[str] | None = None
    language: str = ""
    edited_at: datetime | None = None
    pinned: bool = False
    rolls: int = 0
    attachments: Sequence[Attachment] = ()
    reactions: Sequence[Reaction] = ()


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
        # By speaker, how many of its lines each user wrote.
        self.writers: dict[str, Counter[str]] = defaultdict(Counter)
        self._mentioned: dict[str, str] = {}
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
        if len(self.channels) > MAX_SCENES:
            raise Refusal(f"that makes more than {MAX_SCENES:,} scenes, which is the limit")

    def mention(self, speaker: Speaker, at: float = -1e18) -> str:
        """A speaker goes by their latest name."""
        rank = (at, speaker.name)
        if rank > self._as_of.get(speaker.key, ()):
            self.speakers[speaker.key], self._as_of[speaker.key] = speaker, rank
            if len(self.speakers) > MAX_PLACEHOLDERS:
                raise Refusal(f"that makes more than {MAX_PLACEHOLDERS:,} speakers, which is the limit")
        return speaker.key

    def learn(self, key: str, name: str) -> None:
        """Notes the name of something that a message may mention."""
        if name and len(self._mentioned) < MAX_NAMES:
            self._mentioned.setdefault(key, name)

    def with_names(self, text: str) -> str:
        def fill(found: re.Match[str]) -> str:
            speaker = self.speakers.get(found[1])
            return literal(speaker.name if speaker else self._mentioned.get(found[1], found[2]))

        return _NAME_TO_COME.sub(fill, text) if "\ufde0" in text else text

    def player_of(self, key: str) -> str:
        """The key of the user who wrote most of a speaker's lines, or its own if the files do not say."""
        lines = self.writers.get(key)
        return max(sorted(lines), key=lines.__getitem__) if lines else key

    def add(self, part: int, message: ChatMessage) -> None:
        if not message.text and not message.attachments:
            self.left_out["empty messages"] += 1
            return
        self.count += 1
        if self.count > MAX_POSTS:
            raise Refusal(f"that makes more than {MAX_POSTS:,} messages, which is the limit")
        at, edited = (time and time.timestamp() for time in (message.at, message.edited_at))
        self.mention(message.speaker, at or 0)
        if message.language:
            self.fluent[message.language].add(message.speaker.key)
        key = (
            message.key
            or sha256(f"{at} {message.speaker.key} {message.text} {message.attachments}".encode()).hexdigest()
        )
        # As plain tuples, which are several times as quick to store.
        self.sorter.execute(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET edited = excluded.edited, message = excluded.message WHERE excluded.edited > edited",
            (key, at, edited or 0, part, pickle.dumps((*message[:2], (*message.speaker,), *message[3:]))),
        )

    def in_order(self) -> Iterator[tuple[Channel, ChatMessage, datetime]]:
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
            message = ChatMessage(key, sent, Speaker(*speaker), *rest)
            when = message.at or (today if at is None else datetime.fromtimestamp(at, today.tzinfo))
            yield self.channels[self.parts[part]], message, when
