"""Who is in a campaign today, whom they play and which private scenes they sit in."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import and_, bindparam, select

from pbp.db.session import AnyRow, fetch
from pbp.models import Character, Member, Scene, Seat, db
from pbp.models.audience import EVERYONE, Audience, only
from pbp.models.kinds import Role

# A row for each character, and one for each member who has none.
MEMBER_COLUMNS = (
    Member.id.label("member_id"),
    Member.name.label("member_name"),
    Member.role,
    Member.left_at,
    Member.unclaimed,
    Member.successor_id,
    Character.id.label("character_id"),
    Character.name.label("character_name"),
    Character.member_id.label("player_id"),
)
_MEMBERS = (
    select(*MEMBER_COLUMNS)
    .outerjoin(Character, and_(Character.campaign_id == Member.campaign_id, Character.member_id == Member.id))
    .where(Member.campaign_id == bindparam("campaign"))
)
_SEATS = select(Seat.member_id, Seat.since).where(Seat.scene_id == bindparam("scene"))


@dataclass
class RosterMember:
    name: str
    is_gm: bool
    # An imported member that nobody has claimed yet is present: whoever does will read what it can.
    present: bool
    successor_id: str | None
    # Names by id.
    characters: dict[str, str] = field(default_factory=dict)


class Roster:
    """Reads the database when it is first asked, and then once for each private scene."""

    def __init__(self, campaign_id: str, rows: Sequence[AnyRow] = ()) -> None:
        """A caller that has read the members already gives their `rows`, which have `MEMBER_COLUMNS`."""
        self.campaign_id = campaign_id
        self._rows = rows
        self._seats: dict[str, dict[str, int]] = {}

    @cached_property
    def people(self) -> dict[str, RosterMember]:
        """Every member that the campaign has had, by id."""
        people: dict[str, RosterMember] = {}
        for row in self._rows or fetch(_MEMBERS, {"campaign": self.campaign_id}):
            if row.member_id not in people:
                present = row.left_at is None or row.unclaimed
                people[row.member_id] = RosterMember(row.member_name, row.role == Role.GM, present, row.successor_id)
            if row.player_id:
                people[row.member_id].characters[row.character_id] = row.character_name
        return people

    @cached_property
    def players(self) -> dict[str, str]:
        """For each character that has a player, that member's id."""
        return {character: member for member, person in self.people.items() for character in person.characters}

    @cached_property
    def character_names(self) -> dict[str, str]:
        """The names of the characters that have players, by id."""
        return {character: name for person in self.people.values() for character, name in person.characters.items()}

    def member_for(self, addressee: str) -> str | None:
        """Who reads what is addressed to a character or a member today. None for a non-player character."""
        if person := self.people.get(addressee):
            return person.successor_id or addressee
        return self.players.get(addressee)

    def members_for(self, addressees: Iterable[str]) -> set[str]:
        """Who reads what is addressed to these characters and members today."""
        return {member for addressee in addressees if (member := self.member_for(addressee))}

    def as_addressees(self, members: Iterable[str], characters: Collection[str]) -> list[str]:
        """Each member as whichever of the characters they play, or else as themselves."""
        addressees: list[str] = []
        for member in members:
            played = [character for character in characters if self.players.get(character) == member]
            addressees += played or [member]
        return addressees

    def scene_audience(self, scene_id: str, position: int) -> Audience:
        """As `access.scene_audience`, for many posts of one scene."""
        if not db.session.get_one(Scene, scene_id).private:
            return EVERYONE
        if scene_id not in self._seats:
            self._seats[scene_id] = {row.member_id: row.since for row in fetch(_SEATS, {"scene": scene_id})}
        return only(member for member, since in self._seats[scene_id].items() if since <= position)
