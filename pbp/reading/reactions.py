"""The reactions on a post that a reader may know of."""

from dataclasses import dataclass

from sqlalchemy import select

from pbp.access import Reader
from pbp.models import Member, db
from pbp.models.base import Json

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
class Tally:
    name: str
    emoji: str
    label: str
    members: list[str]
    mine: bool

    @property
    def count(self) -> int:
        return len(self.members)


def tallies(reader: Reader, stored: list[Json] | None) -> list[Tally]:
    found: dict[str, list[str]] = {}
    for each in stored or ():
        if reader.hears(each["audience"]):
            found.setdefault(each["name"], []).append(each["member"])
    return [Tally(name, *REACTIONS[name], members, reader.member.id in members) for name, members in found.items()]


def who(reader: Reader, shown: list[Tally]) -> list[tuple[Tally, list[str]]]:
    everyone = select(Member.id, Member.name).where(Member.campaign_id == reader.campaign.id)
    names = {row.id: row.name for row in db.session.execute(everyone)} if shown else {}
    return [(tally, [names[member] for member in tally.members]) for tally in shown]
