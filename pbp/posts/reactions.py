"""Reactions: storing one on its post, and showing those that a reader may know of."""

from dataclasses import dataclass

from sqlalchemy import select

from pbp import access, live
from pbp.access import Reader
from pbp.errors import Conflict, Refusal
from pbp.locking import writing
from pbp.models import Member, Post, db
from pbp.models.audience import EVERYONE, both, only
from pbp.models.base import Json
from pbp.models.posts import is_taken_down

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
    name: str
    emoji: str
    label: str
    members: list[str]
    mine: bool

    @property
    def count(self) -> int:
        return len(self.members)


def react(reader: Reader, post: Post, name: str, on: bool = True) -> None:
    """Says what should be and not what to toggle, so that a second tap or a retry changes nothing."""
    if name not in REACTIONS:
        raise Refusal(f"A reaction is one of {', '.join(REACTIONS)}.")
    with writing(reader):
        access.ensure_sees_post(reader, post)
        access.ensure_player(reader)
        me, stored = reader.member.id, post.reactions or []
        mine = next((each for each in stored if (each["name"], each["member"]) == (name, me)), None)
        if bool(mine) == on:
            return
        if mine:
            audience, post.reactions = mine["audience"], [each for each in stored if each is not mine] or None
        else:
            access.ensure_may_write(reader, access.scene_in(reader, post.scene_id), post)
            if is_taken_down(post):
                raise Conflict("This post has been taken down.")
            # The readers of a private post may each know a different secret, and not know of each other.
            openly = post.audience == EVERYONE or reader.is_gm or post.member_id == me
            audience = post.audience if openly else only([me, post.member_id])
            post.reactions = [*stored, {"name": name, "member": me, "audience": audience}]
        readers = both(post.audience, access.scene_audience(post.scene_id, post.position))
        live.announce(reader, post.scene_id, post.id, both(readers, audience))


def group_reactions(reader: Reader, stored: list[Json] | None) -> list[ReactionGroup]:
    found: dict[str, list[str]] = {}
    for each in stored or ():
        if reader.in_audience(each["audience"]):
            found.setdefault(each["name"], []).append(each["member"])
    return [
        ReactionGroup(name, *REACTIONS[name], members, reader.member.id in members) for name, members in found.items()
    ]


def reaction_names(reader: Reader, shown: list[ReactionGroup]) -> list[tuple[ReactionGroup, list[str]]]:
    everyone = select(Member.id, Member.name).where(Member.campaign_id == reader.campaign.id)
    names = {row.id: row.name for row in db.session.execute(everyone)} if shown else {}
    return [(tally, [names[member] for member in tally.members]) for tally in shown]
