"""Works out whether an old post was written by its character's player, or by a GM in that character's voice.

A new post records this as `by_player`. Imported posts and the first release's do not, so the importer and migration
0006 read it from the moderation log, once. Where the log cannot tell, the answer is no, which gives no secret away.

Rows are plain mappings, of which only the first release's columns are read.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any

from pbp.models.kinds import Role

Row = Mapping[Any, Any]

TOOK_PLACE = "took the place of "


class EventKind(Enum):
    """What a line of the log may have done to a member."""

    BECAME_GM = auto()
    # They got a lower role, or left and may have come back in another.
    MAY_HAVE_STEPPED_DOWN = auto()
    GAINED_CHARACTER = auto()


@dataclass(frozen=True)
class MemberEvent:
    """A line of the log, as it bears on one member."""

    kind: EventKind
    at: datetime


class Authorship:
    """Answers for the posts of one campaign."""

    def __init__(self, members: Iterable[Row], characters: Iterable[Row], log_lines: Iterable[Row]) -> None:
        self._members = {member["id"]: member for member in members}
        self._players = {character["id"]: character.get("member_id") for character in characters}
        self._predecessors: dict[str, list[Row]] = defaultdict(list)
        # The log names members in words. Two may share a name, and claiming a placeholder renames it.
        self._named: dict[str, set[str]] = defaultdict(set)
        self._role_events: dict[str, list[MemberEvent]] = defaultdict(list)
        self._last_gained_character: dict[str, datetime] = {}
        for member in self._members.values():
            self._named[member["name"]].add(member["id"])
            if member.get("successor_id"):
                self._predecessors[member["successor_id"]].append(member)
        lines = sorted(filter(_concerns_members, log_lines), key=lambda line: line["created_at"])
        for line in lines:
            if line["act"].startswith(TOOK_PLACE) and line["member_id"] not in self._predecessors:
                self._named[line["act"].removeprefix(TOOK_PLACE)].add(line["member_id"])
        for line in lines:
            self._note_events(line)

    def by_player(self, post: Row) -> bool:
        """Whether a post's author is known to have been its character's player when they wrote it."""
        character_id = post.get("character_id")
        if character_id is None:
            return False
        author_id = post["member_id"]
        written_at = post["created_at"]
        # Only a GM can post as somebody else's character.
        if not any(self._may_have_been_gm(each, written_at) for each in self._possible_authors(author_id, written_at)):
            return True
        gained_at = self._last_gained_character.get(author_id)
        may_have_gained_it_later = gained_at is not None and gained_at >= written_at
        return self._players.get(character_id) == author_id and not may_have_gained_it_later

    def _note_events(self, line: Row) -> None:
        act = line["act"]
        events = []
        if act == "left the campaign":
            events.append((line["member_id"], EventKind.MAY_HAVE_STEPPED_DOWN))
        elif act.startswith(TOOK_PLACE) and line["member_id"] in self._predecessors:
            events.append((line["member_id"], EventKind.GAINED_CHARACTER))
        for name, member_ids in self._named.items():
            kind = _event_kind(act, name)
            if kind is None or (kind is EventKind.BECAME_GM and len(member_ids) > 1):
                continue
            events += [(member_id, kind) for member_id in member_ids]
        for member_id, kind in events:
            if kind is EventKind.GAINED_CHARACTER:
                self._last_gained_character[member_id] = line["created_at"]
            else:
                self._role_events[member_id].append(MemberEvent(kind, line["created_at"]))

    def _possible_authors(self, member_id: str, written_at: datetime) -> list[Row]:
        """Who can have written a post that is a member's today: they, or a placeholder that was merged into them."""
        merged = {member_id: self._members[member_id]}
        waiting = [member_id]
        while waiting:
            for predecessor in self._predecessors.get(waiting.pop(), ()):
                if predecessor["id"] not in merged and written_at <= predecessor["left_at"]:
                    merged[predecessor["id"]] = predecessor
                    waiting.append(predecessor["id"])
        had_joined = [member for member in merged.values() if member["joined_at"] <= written_at]
        return had_joined or list(merged.values())

    def _may_have_been_gm(self, member: Row, moment: datetime) -> bool:
        """Judges by the next change of their role after that moment, or else by the role that they have now."""
        events = self._role_events[member["id"]]
        index = bisect_left(events, moment, key=lambda event: event.at)
        left_at = member.get("left_at")
        # Somebody who has left for good keeps their last role.
        if index == len(events) or (left_at and events[index].at >= left_at):
            return bool(member["role"] == Role.GM)
        return events[index].kind is not EventKind.BECAME_GM


def _concerns_members(line: Row) -> bool:
    return bool(line["act"].startswith(("made ", "removed ", "handed ", "left the campaign", TOOK_PLACE)))


def _event_kind(act: str, name: str) -> EventKind | None:
    """What an act in the log did to whoever has this name, if anything."""
    if act == f"made {name} a GM":
        return EventKind.BECAME_GM
    if act in (f"made {name} a player", f"made {name} a spectator", f"removed {name}"):
        return EventKind.MAY_HAVE_STEPPED_DOWN
    if act.startswith("handed ") and act.endswith(f" to {name}"):
        return EventKind.GAINED_CHARACTER
    return None
