"""Makes a chat's channels into scenes."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime

from pbp.members.invitations import MAX_MEMBERS
from pbp.models import new_id
from pbp.models.base import Json
from pbp.transfer.importing.plan import ImportPlan
from pbp.transfer.sources.chat import Chat, ChatChannel


class SceneBuilder:
    """Makes a scene for each channel that has messages, and works out who could read it.

    `scenes` and `speakers` are by a channel's key, and `members` by a speaker's.
    """

    def __init__(self, chat: Chat, members: Mapping[str, str], campaign_id: str) -> None:
        self.chat = chat
        self.members = members
        self.campaign_id = campaign_id
        self.scenes: dict[str, Json] = {}
        self.speakers: dict[str, set[str]] = defaultdict(set)
        self._titles: Counter[str] = Counter()
        self._named: dict[str, list[ChatChannel]] = defaultdict(list)
        for channel in chat.channels.values():
            if channel.name and not channel.parent_name:
                self._named[channel.name].append(channel)

    def open(self, channel: ChatChannel, at: datetime, position: int) -> None:
        """Makes a channel's scene, at its first message."""
        private = channel.private or any(parent.private for parent in self._parents(channel))
        self.scenes[channel.key] = {
            "id": new_id(),
            "campaign_id": self.campaign_id,
            "title": self._title(channel, at),
            "private": private,
            "ooc": channel.ooc,
            "position": position,
            "created_at": at,
        }

    def _title(self, channel: ChatChannel, at: datetime) -> str:
        """A scene's title. A party that forms again is told apart by its date."""
        title = channel.title
        if channel.private and self._titles[title]:
            title = f"{title[:90]}, {at.day} {at:%B %Y}"
        self._titles[title] += 1
        return f"{title} ({self._titles[title]})" if channel.private and self._titles[title] > 1 else title

    def _parents(self, thread: ChatChannel) -> list[ChatChannel]:
        """A thread's channel, if it is in the files. With only a name to go by, every channel of that name."""
        if not thread.parent_key:
            return self._named.get(thread.parent_name, [])
        parent = self.chat.channels.get(thread.parent_key)
        return [parent] if parent else []

    def fill(self, plan: ImportPlan, post_counts: Counter[str]) -> None:
        """Adds the scenes to the plan, with their seats, names and topics."""
        threads: dict[str, list[str]] = defaultdict(list)
        for key, scene in self.scenes.items():
            channel = self.chat.channels[key]
            scene_id = scene["id"]
            parents = [each for each in self._parents(channel) if each.key in self.scenes]
            for parent in parents:
                threads[parent.key].append(scene_id)
            plan.add("scenes", scene)
            plan.channels.seats[scene_id] = self._seats(channel, parents)
            plan.channels.known_in[scene_id] = {scene_id, *(self.scenes[each.key]["id"] for each in parents)}
            if channel.name:
                plan.channels.names[scene_id] = channel.name
            if channel.topic:
                plan.channels.topics[scene_id] = f"{scene['title']}: {channel.topic}"
        for key, scene in self.scenes.items():
            line = {name: scene[name] for name in ("id", "title", "private")}
            plan.scenes.append(line | {"posts": post_counts[scene["id"]], "threads": threads[key]})

    def _seats(self, channel: ChatChannel, parents: list[ChatChannel]) -> list[str]:
        readers = channel.seated or self.speakers[channel.key]
        if not channel.private and len(parents) == 1:
            # Whoever could read a channel could read its public threads.
            readers = readers | self.speakers[parents[0].key]
        members = sorted({self.members[key] for key in readers})
        # A crowd is more than an audience can name, and is left for the GM to seat.
        return members if len(members) <= MAX_MEMBERS else []
