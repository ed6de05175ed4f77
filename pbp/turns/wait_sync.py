"""Brings a campaign's waits into line with its posts, rounds and calls. The caller holds the campaign's lock."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cache

from sqlalchemy import or_, select

from pbp import access
from pbp.campaigns import placeholders
from pbp.db.session import add
from pbp.effects import notices, outbox
from pbp.models import Answer, Call, Campaign, Character, Member, Post, Roll, Scene, Wait, db, now
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, includes, only
from pbp.models.kinds import CallType, Review, Role, WaitKind
from pbp.models.posts import is_taken_down
from pbp.turns import order
from pbp.turns.queries import campaign_pace, is_settled

Key = tuple[str, str | None, str | None]


def _key(wait: Wait) -> Key:
    return wait.source, wait.character_id, wait.member_id


class CampaignWaits:
    """One campaign's waits. `by` is the member whose deed is being followed up, who needs no telling."""

    def __init__(self, campaign: Campaign, by: str | None = None) -> None:
        db.session.flush()
        self.campaign, self.by = campaign, by
        self.pace = campaign_pace(campaign.id)
        # An imported place keeps its moves for the person who will take it.
        self.members = {
            each.id: each for each in placeholders.members_and_placeholders(campaign.id) if each.role != Role.SPECTATOR
        }
        self.gms = [each for each in self.members.values() if each.role == Role.GM and not each.unclaimed]
        self.waits = list(db.session.scalars(select(Wait).where(Wait.campaign_id == campaign.id, ~Wait.over)))
        self.seated = cache(access.scene_audience)

    @property
    def live(self) -> list[Wait]:
        return [wait for wait in self.waits if not wait.over]

    def awaited(self, wait: Wait) -> list[Member]:
        return [self.members[wait.member_id]] if wait.member_id else self.gms

    def is_unclaimed(self, wait: Wait) -> bool:
        return any(each.unclaimed for each in self.awaited(wait))

    def begin(self, fresh: list[Wait]) -> None:
        for wait in fresh:
            wait.campaign_id, wait.clock = self.campaign.id, self.campaign.clock
            self.waits.append(add(wait))
            notices.tell((each for each in self.awaited(wait) if each.id != self.by), "awaited", wait)
            if self.is_unclaimed(wait):
                # No deadline will bring it to their notice.
                notices.tell((each for each in self.gms if each.id != self.by), "away", wait)
        for scene_id in {wait.scene_id for wait in fresh}:
            if told := [each.id for each in fresh if each.scene_id == scene_id and each.audience == EVERYONE]:
                outbox.queue_for_discord(self.campaign, {"waits": told})

    def catch_up(self) -> None:
        db.session.flush()
        wanted = {_key(wait): wait for wait in (*self._turns(), *self._calls())}
        for wait in self.live:
            self._follow(wait, wanted.pop(_key(wait), None))
        if wanted:
            sources = {source for source, _, _ in wanted}
            skipped = select(Wait).where(Wait.source.in_(sources), Wait.waived.is_not(None), Wait.kind != WaitKind.TURN)
            dealt_with = set(map(_key, db.session.scalars(skipped)))
            self.begin([self._timed(wait) for key, wait in wanted.items() if key not in dealt_with])
        scenes = defaultdict(list)
        for wait in self.live:
            scenes[wait.scene_id].append(wait)
        for scene_id, each in scenes.items():
            self._move_on(scene_id, each)

    def can_act(self, member_id: str | None, scene_id: str, position: int, audience: Audience = EVERYONE) -> bool:
        member = self.members.get(member_id or "")
        if member is None:
            return False
        return member.role == Role.GM or includes(both(audience, self.seated(scene_id, position)), member.id)

    def _timed(self, wait: Wait) -> Wait:
        wait.due_at = now() + timedelta(hours=self.pace.hours) if self.pace.hours and wait.member_id else None
        return wait

    def _turns(self) -> Iterator[Wait]:
        playing = select(Scene).where(Scene.campaign_id == self.campaign.id, Scene.round_id.is_not(None), ~Scene.closed)
        for scene in db.session.scalars(playing).all():
            standing = order.turn_order(scene)
            for place in standing.up if standing else ():
                player = place.character.member_id
                player = player if self.can_act(player, scene.id, self.campaign.clock) else None
                who = {"member_id": player, "character_id": place.character.id}
                yield Wait(scene_id=scene.id, kind="turn", source=scene.round_id, audience=EVERYONE, **who)

    def _calls(self) -> Iterator[Wait]:
        unanswered = (
            select(Call, Character, Post)
            .select_from(Character)
            .join(Answer, Answer.character_id == Character.id)
            .join(Call, Call.id == Answer.call_id)
            .join(Post, Post.id == Call.post_id)
            .join(Scene, Scene.id == Post.scene_id)
            .where(Character.campaign_id == self.campaign.id, ~Character.retired, Answer.roll.is_(None))
            .where(Call.kind != CallType.CLUE, ~Call.closed, ~Scene.closed, ~Post.struck, Post.approved_id.is_not(None))
            .order_by(Call.clock, Character.created_at)
        )
        for call, character, post in db.session.execute(unanswered).all():
            if not is_taken_down(post):
                yield self._asked(call, character, post)

    def _asked(self, call: Call, character: Character, post: Post) -> Wait:
        audience, player = both(post.audience, call.audience or EVERYONE), character.member_id
        if call.roll and db.session.get_one(Roll, (post.campaign_id, call.roll)).held_for is not None:
            audience = GMS
        if not player or not self.can_act(player, post.scene_id, post.position, audience):
            audience, player = GMS, None
        elif call.secrecy:
            # Who has answered a secret call is not for the others to know.
            audience = only([player])
        kind, who = "defence" if call.roll else "call", {"member_id": player, "character_id": character.id}
        return Wait(scene_id=post.scene_id, kind=kind, source=call.id, post_id=post.id, audience=audience, **who)

    def _follow(self, wait: Wait, wanted: Wait | None) -> None:
        gone = wait.member_id and not self.can_act(wait.member_id, wait.scene_id, self.campaign.clock)
        if gone or db.session.get_one(Scene, wait.scene_id).closed:
            wait.over = True
        elif wait.kind == WaitKind.NAMED:
            self._look_for_post(wait)
        elif wanted:
            wait.scene_id, wait.audience = wanted.scene_id, wanted.audience
            self._mark(wait, None)
        elif wait.kind == WaitKind.TURN:
            wait.over = True
        elif wait.kind != WaitKind.GM:
            self._look_for_roll(wait)

    def _look_for_post(self, wait: Wait) -> None:
        """A whisper or an aside may be a mere question, so only a post for the whole scene is a move."""
        theirs = select(Character.id).where(Character.campaign_id == wait.campaign_id)
        theirs = theirs.where(Character.member_id == wait.member_id)
        moves = select(Post).where(Post.scene_id == wait.scene_id, Post.position > wait.clock, ~Post.withdrawn)
        moves = moves.where(or_(Post.member_id == wait.member_id, Post.character_id.in_(theirs)))
        moves = moves.where(or_(Post.audience == EVERYONE, Post.review == Review.HELD), Post.hidden_reason.is_(None))
        if not db.session.get_one(Scene, wait.scene_id).ooc:
            moves = moves.where(~Post.ooc)
        post = db.session.scalar(moves.order_by(Post.audience != EVERYONE, Post.position).limit(1))
        self._mark(wait, post)

    def _look_for_roll(self, wait: Wait) -> None:
        answer, call = db.session.get(Answer, (wait.source, wait.character_id)), db.session.get_one(Call, wait.source)
        if not answer or not answer.roll or call.closed or is_taken_down(db.session.get_one(Post, call.post_id)):
            wait.over = True
            return
        self._mark(wait, db.session.get_one(Roll, (wait.campaign_id, answer.roll)))
        # What comes of a defence is on the desk, if it needs a GM at all.
        wait.over = wait.kind == WaitKind.DEFENCE and is_settled(wait)

    def _mark(self, wait: Wait, move: Post | Roll | None) -> None:
        wait.done_for = either(move.audience, only(filter(None, [wait.member_id]))) if move else None
        wait.done_at = move.created_at if move else None
        if not wait.waived:
            wait.ended = move.position if move else None

    def _move_on(self, scene_id: str, live: list[Wait]) -> None:
        """Clears what a GM has since answered, and makes it the GMs' move when nobody else has one."""
        groups = defaultdict(list)
        for wait in live:
            if wait.kind not in ("gm", "turn"):
                groups[wait.source, wait.audience].append(wait)
        for group in groups.values():
            if all(map(is_settled, group)) and self._answered(group, openly=True):
                for wait in group:
                    wait.over = True
        rest = [wait for wait in live if not wait.over and wait.kind != WaitKind.GM]
        theirs = bool(rest) and all(wait.ended for wait in rest) and not self._answered(rest, openly=False)
        current = next((wait for wait in live if wait.kind == WaitKind.GM), None)
        if current:
            current.over = not theirs
        elif theirs:
            self.begin([Wait(scene_id=scene_id, kind="gm", source="gm", audience=GMS)])

    def _answered(self, group: list[Wait], openly: bool) -> bool:
        scene = db.session.get_one(Scene, group[0].scene_id)
        later = select(Post.id).where(Post.scene_id == scene.id, Post.position > max(each.ended or 0 for each in group))
        gms = [each.id for each in self.members.values() if each.role == Role.GM]
        later = later.where(Post.member_id.in_(gms), or_(~Post.ooc, Post.ooc == scene.ooc))
        if openly:
            audience = group[0].audience
            later = later.where(or_(Post.audience == EVERYONE, Post.audience.contains(audience)))
        return db.session.scalar(later.limit(1)) is not None
