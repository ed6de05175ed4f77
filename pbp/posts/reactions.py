"""Reactions: storing one in its post's `reactions` column, and showing those that a reader may know of."""

from dataclasses import dataclass

from sqlalchemy import select

from pbp import access, live
from pbp.access import Reader
from pbp.errors import Conflict, Refusal
from pbp.locking import writing
from pbp.models import Member, Post, db
from pbp.models.audience import EVERYONE, Audience, both, only
from pbp.models.base import Json
from pbp.models.posts import is_taken_down

# By name, each reaction's emoji and label.
REACTIONS = {
    "agree": ("👍", "Agree"),
    "love": ("❤️", "Love"),
    "laugh": ("😂", "Laugh"),
    "wow": ("😮", "Wow"),
    "sad": ("😢", "Sad"),
    "cheer": ("🎉", "Cheer"),
    "seen": ("👀", "Seen"),
}


@dataclass(slots=True)
class ReactionGroup:
    """The members who gave a post the same reaction."""

    name: str
    emoji: str
    label: str
    members: list[str]
    mine: bool

    @property
    def count(self) -> int:
        """How many members gave it."""
        return len(self.members)


def react(reader: Reader, post: Post, name: str, on: bool = True) -> None:
    """Adds the reader's reaction to a post or, with `on` false, removes it.

    It is not a toggle, so that a second tap or a retry changes nothing.
    """
    if name not in REACTIONS:
        raise Refusal(f"A reaction is one of {', '.join(REACTIONS)}.")
    with writing(reader):
        access.ensure_sees_post(reader, post)
        access.ensure_player(reader)
        stored = post.reactions or []
        existing = next((each for each in stored if each["name"] == name and each["member"] == reader.member.id), None)
        if bool(existing) == on:
            return
        if existing:
            audience = existing["audience"]
            remaining = [each for each in stored if each is not existing]
            post.reactions = remaining or None
        else:
            access.ensure_may_write(reader, access.scene_in(reader, post.scene_id), post)
            if is_taken_down(post):
                raise Conflict("This post has been taken down.")
            audience = _reaction_audience(reader, post)
            post.reactions = [*stored, {"name": name, "member": reader.member.id, "audience": audience}]
        readers = both(post.audience, access.scene_audience(post.scene_id, post.position))
        live.announce(reader, post.scene_id, post.id, both(readers, audience))


def _reaction_audience(reader: Reader, post: Post) -> Audience:
    """Returns who may know of the reader's reaction to a post."""
    if post.audience == EVERYONE or reader.is_gm or post.member_id == reader.member.id:
        return post.audience
    # The readers of a private post may each know a different secret, and not know of each other.
    return only([reader.member.id, post.member_id])


def group_reactions(reader: Reader, stored: list[Json] | None) -> list[ReactionGroup]:
    """Groups a post's stored reactions by name, leaving out those that the reader may not know of."""
    members_by_name: dict[str, list[str]] = {}
    for reaction in stored or ():
        if reader.in_audience(reaction["audience"]):
            members_by_name.setdefault(reaction["name"], []).append(reaction["member"])
    groups = []
    for name, members in members_by_name.items():
        emoji, label = REACTIONS[name]
        groups.append(ReactionGroup(name, emoji, label, members, mine=reader.member.id in members))
    return groups


def reaction_names(reader: Reader, groups: list[ReactionGroup]) -> list[tuple[ReactionGroup, list[str]]]:
    """Pairs each group of reactions with the names of its members."""
    if not groups:
        return []
    everyone = select(Member.id, Member.name).where(Member.campaign_id == reader.campaign.id)
    names = {row.id: row.name for row in db.session.execute(everyone)}
    return [(group, [names[member] for member in group.members]) for group in groups]
