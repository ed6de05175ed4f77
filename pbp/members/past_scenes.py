"""Seats a character's new player in the private scenes that the character has been in."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select

from pbp import live
from pbp.access import Reader
from pbp.db.session import fetch
from pbp.models import Character, Member, PastSeat, Post, Scene, Seat, db
from pbp.models.kinds import Role
from pbp.posts import roll_audiences


@dataclass(frozen=True)
class AddressedSecret:
    """A secret for the character: its position in its scene, and who can have played the character then."""

    position: int
    players: frozenset[str]


def vacate_seats(member: Member) -> None:
    """Takes away a leaving member's seats, but remembers them for their characters' next players."""
    for seat in db.session.scalars(select(Seat).where(Seat.member_id == member.id)).all():
        earlier = db.session.get(PastSeat, (seat.scene_id, member.id))
        since = min(seat.since, earlier.since) if earlier else seat.since
        db.session.merge(PastSeat(scene_id=seat.scene_id, member_id=member.id, since=since))
    db.session.execute(delete(Seat).where(Seat.member_id == member.id))


def seated_since(scene_id: str, member_id: str) -> int | None:
    """The position from which a member reads a private scene, or did until they left the campaign."""
    seat = db.session.get(Seat, (scene_id, member_id)) or db.session.get(PastSeat, (scene_id, member_id))
    return seat.since if seat else None


class PastScenes:
    """The private scenes of one hand-over. `find` takes no lock, and `share` runs in the caller's transaction."""

    def __init__(
        self,
        reader: Reader,
        character: Character,
        new_player_id: str,
        players: set[str],
        addressed: Mapping[str, Sequence[AddressedSecret]],
    ) -> None:
        """`players` are the members who are known to have played the character. `addressed` is by scene."""
        self.reader = reader
        self.character = character
        self.new_player_id = new_player_id
        self.players = players
        self.addressed = addressed
        self._posted_in: set[str] = set()
        # By scene, the members who played the character there.
        self._players_in: dict[str, set[str]] = defaultdict(set)

    def find(self) -> list[str]:
        """The ids of the private scenes that the character has posted in, or been told a secret in."""
        spoke = (
            select(Post.scene_id, Post.member_id, Post.by_player)
            .join(Scene, Scene.id == Post.scene_id)
            .where(Post.character_id == self.character.id, Scene.private)
        )
        rows = fetch(spoke.distinct())
        for row in rows:
            if row.by_player:
                self._players_in[row.scene_id].add(row.member_id)
        self._posted_in = {row.scene_id for row in rows}
        private = select(Scene.id).where(Scene.campaign_id == self.character.campaign_id, Scene.private)
        return [each for each in db.session.scalars(private) if each in self._posted_in or each in self.addressed]

    def share(self, scene_id: str) -> None:
        """Seats the new player in a scene, from where the character's player could read it.

        Where the character never posted, its player may have been there as somebody else. So the seat starts only at
        the first secret for the character.
        """
        scene = db.session.get(Scene, scene_id)
        if scene is None or not scene.private:
            return
        since = self._first_readable_position(scene)
        seat = db.session.get(Seat, (scene_id, self.new_player_id))
        if since is None or (seat and seat.since <= since):
            return
        roll_audiences.detach_moved_rolls(self.reader, scene)
        db.session.merge(Seat(scene_id=scene_id, member_id=self.new_player_id, since=since))
        live.announce(self.reader, scene_id)

    def _first_readable_position(self, scene: Scene) -> int | None:
        starts = [self._first_secret(scene)]
        players = self._players_in[scene.id]
        if not players and scene.id in self._posted_in:
            # Only a GM has written as the character here.
            players = self.players
        for member_id in players:
            since = seated_since(scene.id, member_id)
            if since is not None:
                starts.append(since)
            elif db.session.get_one(Member, member_id).role == Role.GM:
                # A GM needs no seat, so a character that one played was in the scene from when it first spoke.
                starts.append(self._first_post(scene))
        return min((start for start in starts if start is not None), default=None)

    def _first_secret(self, scene: Scene) -> int | None:
        """The position of the first secret for the character that its player was seated to read."""
        secrets = self.addressed.get(scene.id, ())
        players = {player for secret in secrets for player in secret.players}
        seats = {player: seated_since(scene.id, player) for player in players}
        for secret in secrets:
            starts = [seats[player] for player in secret.players]
            if all(start is not None and start <= secret.position for start in starts):
                return secret.position
        return None

    def _first_post(self, scene: Scene) -> int | None:
        first = select(func.min(Post.position)).where(Post.character_id == self.character.id, Post.scene_id == scene.id)
        return db.session.scalar(first)
