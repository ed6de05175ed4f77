"""What depends on which of a chat's channels the GM makes private, and so is settled only when they confirm."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from pbp.markup.parsing.imported_text import literal

HIDDEN = "#private-channel"


@dataclass
class Channels:
    """A chat's channels' seats, topics and names. Everything is keyed by a scene's id, but for `mentions`."""

    # The members who would have a seat.
    seats: dict[str, list[str]] = field(default_factory=dict)
    # Each as a line of the campaign's description.
    topics: dict[str, str] = field(default_factory=dict)
    # What a message calls it, after a "#".
    names: dict[str, str] = field(default_factory=dict)
    # The scenes that its readers knew of: itself, and its channel if it is a thread.
    known_in: dict[str, set[str]] = field(default_factory=dict)
    # By revision that has a "#" in it, the scene that it is in.
    mentions: dict[str, str] = field(default_factory=dict)


class Censor:
    """Takes private channels' names out of other channels' messages, as Discord does for those who cannot read them."""

    def __init__(self, channels: Channels, private: Collection[str]) -> None:
        self.channels = channels
        self.private = private
        self.scenes_called: dict[str, set[str]] = {}
        for scene, name in channels.names.items():
            if any(map(str.isalpha, name)):
                for spelling in (name, literal(name)):
                    self.scenes_called.setdefault(spelling, set()).add(scene)
        self.pattern = _any_channel(self.scenes_called)

    def censored(self, value: Any, scene: str) -> Any:
        """A text, or a stored document, as the readers of a scene may see it."""
        if isinstance(value, str):
            return self.pattern.sub(lambda mention: self._shown(mention, scene), value)
        if isinstance(value, list):
            return [self.censored(each, scene) for each in value]
        if isinstance(value, dict) and "body" in value:
            return value | {"body": self.censored(value["body"], scene)}
        return value

    def _shown(self, mention: re.Match[str], scene: str) -> str:
        """The mention as it is, unless every channel of that name is private and unknown to the scene's readers."""
        named = self.scenes_called.get(mention[1])
        if not named:
            return mention[0]
        known = self.channels.known_in[scene]
        if any(each not in self.private or each in known for each in named):
            return mention[0]
        return HIDDEN


def _any_channel(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"(?<![^\W_])(?<!/)#({'|'.join(map(re.escape, longest_first))})(?!-?[^\W_])")
