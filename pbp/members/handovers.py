"""Giving a character to another player, with its past secrets if the GM chooses."""

import typing
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sqlalchemy import Select, Text, cast, exists, func, or_, select

from pbp import access, live, markup
from pbp.access import Reader
from pbp.campaigns import unlisted
from pbp.campaigns.roster import Roster
from pbp.db.session import fetch
from pbp.effects import cast_changes
from pbp.effects.log import record
from pbp.errors import Conflict, Refusal
from pbp.locking import moderating
from pbp.models import Answer, Call, Character, Member, Note, PastSeat, Post, Revision, Roll, Scene, Seat, db
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, includes, named, only
from pbp.models.kinds import Role, Secrecy
from pbp.posts import audience_limits, roll_audiences
from pbp.posts.publishing import republish
from pbp.posts.redaction import all_rolls, document_of, noticing, redact_as


def hand_over(reader: Reader, character: Character, member_id: str | None, secrets_follow: bool = False) -> None:
    """Gives a character to a member, or with none to the GMs. Old posts keep their author.

    Naming the member who has it already gives them its past secrets late.
    """
    with moderating(reader):
        heir = access.member_in(reader, member_id) if member_id else None
        if heir and heir.role == Role.SPECTATOR:
            raise Refusal(f"{heir.name} is a spectator. Make them a player first.", field="member")
        changes_hands = character.member_id != member_id
        if not changes_hands and not (heir and secrets_follow):
            raise Conflict(f"{character.name} is in those hands already.")
        if heir and secrets_follow:
            _Inheritance(reader, character, heir).grant()
        if changes_hands:
            character.member_id = member_id
            audience = unlisted.character_audience(character) if character.unlisted else EVERYONE
            record(reader, f"handed {character.name} to {heir.name if heir else 'the GMs'}", audience=audience)
            cast_changes.announce(reader)
        if heir and secrets_follow:
            record(reader, f"let {heir.name} read the past secrets of {character.name}", audience=only([heir.id]))


def remember_seats(member: Member) -> None:
    """Within the caller's transaction: notes the seats of a member who is leaving, for their characters' heirs."""
    for seat in db.session.scalars(select(Seat).where(Seat.member_id == member.id)).all():
        earlier = db.session.get(PastSeat, (seat.scene_id, member.id))
        since = min(seat.since, earlier.since) if earlier else seat.since
        db.session.merge(PastSeat(scene_id=seat.scene_id, member_id=member.id, since=since))


class _Inheritance:
    """Lets a character's new player read what was said to it, and by it. Use it before the character changes hands."""

    def __init__(self, reader: Reader, character: Character, heir: Member) -> None:
        self.reader = reader
        self.character = character
        self.heir = heir.id
        self.gains = only([heir.id])
        self.roster = Roster(character.campaign_id)
        # For each post that the heir inherits, those whom a private reply must reach to be in that conversation.
        self.conversations: dict[str | None, Audience] = {}

    def grant(self) -> None:
        for row in fetch(self._concerned()):
            self._post(db.session.get_one(Post, row.id))
        self._notes()
        self._seats()

    def _concerned(self) -> Select[str]:
        """The posts that may hold a secret of the character's, oldest first."""
        scenes = select(Scene.id).where(Scene.campaign_id == self.character.campaign_id)
        addressed = exists().where(
            Revision.post_id == Post.id, cast(Revision.document, Text).contains(self.character.id)
        )
        return (
            select(Post.id)
            .where(Post.scene_id.in_(scenes), Post.insiders.is_not(None))
            .where(or_(Post.character_id == self.character.id, Post.audience_limit != EVERYONE, addressed))
            .order_by(Post.position)
        )

    def _post(self, post: Post) -> None:
        # Held here, so that the session remembers them and each is read once.
        revisions = db.session.scalars(select(Revision).filter_by(post_id=post.id).order_by(Revision.clock)).all()
        # What a GM wrote in a character's voice may hold notes that the character never knew.
        spoken = post.character_id == self.character.id and audience_limits.is_by_player(self.roster, post)
        before = document_of(post.latest_id)
        old_view = self._view(post)
        old_rolls = roll_audiences.rolls_read_by(post, before, self.heir)

        for revision in revisions:
            revision.document = self._shared(document_of(revision.id), post.member_id, spoken).to_json()
        self._join_audience_limit(post, before, spoken)
        self._rolls(post, old_rolls, spoken)
        if not any(map(db.session.is_modified, db.session.dirty)):
            return
        if self._view(post) == old_view:
            # Otherwise the heir would learn which posts hold secrets that are still not theirs.
            republish(self.reader, post, GMS)
            return
        self._marks(post, revisions)
        republish(self.reader, post, self.gains)

    def _shared(self, document: markup.Document, author: str, spoken: bool) -> markup.Document:
        """The text with the heir added to what addresses the character or, if it spoke, to what its author reads."""

        def share(address: markup.Address) -> markup.Address:
            if self.character.id not in address.characters and not (spoken and author in address.audience):
                return address
            others = address.characters - {self.character.id}
            by_name = audience_limits.named_members(self.roster, address.audience, address.characters, address.names)
            staying = {author, self.heir, *self.roster.members_for(others), *by_name}
            return replace(address, audience=address.audience | {self.heir}, former=address.audience - staying)

        return document.readdressed(share)

    def _join_audience_limit(self, post: Post, document: markup.Document, spoken: bool) -> None:
        party = self.conversations.get(post.reply_to)
        answers = post.audience_limit != EVERYONE and party is not None and both(post.audience_limit, party) == party
        addressed = document.address is not None and self.character.id in document.address.characters
        if spoken:
            self.conversations[post.id] = only([post.member_id])
        elif answers and party is not None:
            self.conversations[post.id] = party
        elif addressed:
            self.conversations[post.id] = both(post.audience_limit, only(document.whisper))
        joins = spoken or answers or self.character.id in audience_limits.addressees_of(self.roster, post)
        if not joins and not self._addressed_before_its_move(post, document):
            return
        post.audience_limit = either(post.audience_limit, self.gains)
        if post.own_limit is not None:
            post.own_limit = either(post.own_limit, self.gains)
            post.past_readers = either(post.past_readers or GMS, self.gains)
        if post.early_readers is not None:
            post.early_readers = either(post.early_readers, self.gains)

    def _addressed_before_its_move(self, post: Post, document: markup.Document) -> bool:
        """Whether a post that keeps the readers it had in a private scene speaks to the character, as one of them."""
        if post.own_limit != EVERYONE or not includes(post.audience_limit, self.character.member_id):
            return False
        return any(self.character.id in address.characters for address in document.addresses)

    def _rolls(self, post: Post, old_rolls: set[int], spoken: bool) -> None:
        gained = roll_audiences.rolls_read_by(post, document_of(post.latest_id), self.heir) - old_rolls
        for roll in all_rolls(post):
            own_secret = roll.secrecy == Secrecy.SECRET and self._is_own(roll, post, spoken)
            if (own_secret or roll.seq in gained) and post.own_limit is not None:
                roll_audiences.attach_to_post(roll, post)
            if own_secret:
                roll_audiences.widen(roll, self.gains)
        roll_audiences.open_rolls(post, gained, self.gains)

    def _is_own(self, roll: Roll, post: Post, spoken: bool) -> bool:
        """Whether a secret roll was its player's to see: one that they made, or that a GM made in answer to a call."""
        if spoken:
            return roll.member_id == post.member_id
        answered = select(Answer.roll).join(Call).where(Answer.character_id == self.character.id)
        return db.session.scalar(answered.where(Answer.roll == roll.seq, Call.secrecy == "secret")) is not None

    def _marks(self, post: Post, revisions: Sequence[Revision]) -> None:
        """Gives the heir the open reactions to a post, and tells them if what they read of it was edited."""
        if post.reactions:
            readers = only(member for member in named(post.audience) if not self.roster.people[member].is_gm)
            post.reactions = [
                reaction | {"audience": either(reaction["audience"], self.gains)}
                if both(reaction["audience"], readers) == readers
                else reaction
                for reaction in post.reactions
            ]
        rolls = all_rolls(post)
        approved = [revision for revision in revisions if revision.approved]
        for older, newer in pairwise(approved):
            if includes(noticing(document_of(older.id), document_of(newer.id), rolls), self.heir):
                post.edited_for = either(post.edited_for or GMS, self.gains)
                if newer.member_id != post.member_id:
                    post.gm_edited_for = either(post.gm_edited_for or GMS, self.gains)

    def _view(self, post: Post) -> tuple[bool, str, list[int]]:
        redacted = redact_as(self.heir, document_of(post.approved_id or post.latest_id), all_rolls(post))
        return includes(post.audience_limit, self.heir), redacted.document.source, [roll.seq for roll in redacted.rolls]

    def _notes(self) -> None:
        addressed = select(Note).where(
            Note.campaign_id == self.character.campaign_id, cast(Note.document, Text).contains(self.character.id)
        )
        for note in db.session.scalars(addressed).all():
            document = markup.Document.from_json(note.document)
            note.document = self._shared(document, note.member_id, spoken=False).to_json()

    def _seats(self) -> None:
        """Seats the heir in each private scene that the character spoke in, from when its player could read it."""
        # By scene, who wrote as the character there.
        authors: dict[str, set[str]] = defaultdict(set)
        spoke = select(Post.scene_id, Post.member_id, Post.character_id, Post.by_player).distinct()
        for row in fetch(spoke.where(Post.character_id == self.character.id)):
            by_player = audience_limits.is_by_player(self.roster, typing.cast(Post, row))
            authors[row.scene_id] |= {row.member_id} if by_player else set()
        every_player = set().union(*authors.values(), filter(None, [self.character.member_id]))
        for scene_id, players in authors.items():
            scene = db.session.get_one(Scene, scene_id)
            since = self._since(scene, players or every_player) if scene.private else None
            seat = db.session.get(Seat, (scene_id, self.heir))
            if since is None or (seat and seat.since <= since):
                continue
            roll_audiences.detach_moved_rolls(self.reader, scene)
            db.session.merge(Seat(scene_id=scene_id, member_id=self.heir, since=since))
            live.announce(self.reader, scene_id)

    def _since(self, scene: Scene, players: set[str]) -> int | None:
        """The earliest position that any of these members reads in a scene, or read until they left the campaign."""
        starts = []
        for member in players:
            seat = db.session.get(Seat, (scene.id, member)) or db.session.get(PastSeat, (scene.id, member))
            if seat:
                starts.append(seat.since)
            elif self.roster.people[member].is_gm:
                starts.append(self._first_post(scene))
        return min(starts, default=None)

    def _first_post(self, scene: Scene) -> int:
        """A GM needs no seat, so a character that one played was in the scene from when it first spoke."""
        first = select(func.min(Post.position)).where(Post.character_id == self.character.id, Post.scene_id == scene.id)
        return db.session.scalar(first) or 0
