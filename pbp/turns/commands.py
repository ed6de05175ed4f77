"""Naming who must act, skipping or acting for them, and setting the pace and one's own absence."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import select

from pbp import access, live, text
from pbp.access import Reader
from pbp.campaigns import cast, placeholders
from pbp.db.session import add
from pbp.effects import notices, preferences
from pbp.effects.log import record
from pbp.errors import Conflict, Forbidden, Refusal
from pbp.locking import moderating, writing
from pbp.models import Member, Presence, Scene, Wait, Webhook, db, now
from pbp.models.audience import EVERYONE
from pbp.models.kinds import WaitKind
from pbp.models.waits import LEVELS
from pbp.posts.commands import submit_post
from pbp.posts.writing.submission import Nonce, Submission
from pbp.turns import deadlines
from pbp.turns.queries import WaitView, campaign_pace, is_settled
from pbp.turns.stand_ins import StandInRequest

MAX_HOURS = 24 * 90
LONGEST_ABSENCE = timedelta(days=366)


def _hours(hours: int) -> int:
    if not 0 <= hours <= MAX_HOURS:
        raise Refusal(f"Allow from 1 to {MAX_HOURS:,} hours, or 0 for no deadline.", field="hours")
    return hours


def name_awaited(
    reader: Reader,
    scene: Scene,
    members: Iterable[str],
    *,
    hours: int | None = None,
    due_at: datetime | None = None,
    note: str = "",
) -> None:
    """Replaces those who were named before. With no time given, the campaign's usual one is allowed."""
    with moderating(reader) as clock, deadlines.reviewing(reader.campaign, reader.member.id) as table:
        access.ensure_may_write(reader, scene)
        note, hours = text.line(note, "note", 200), _hours(table.pace.hours if hours is None else hours)
        if due_at and not now() < due_at <= now() + timedelta(hours=MAX_HOURS):
            raise Refusal(f"The deadline must be in the next {MAX_HOURS // 24} days.", field="due_at")
        due_at = due_at or (now() + timedelta(hours=hours) if hours else None)
        chosen = {member_id: placeholders.member_or_placeholder(reader, member_id) for member_id in members}
        for member in chosen.values():
            if not table.can_act(member.id, scene.id, clock):
                raise Refusal(f"{member.name} does not play in this scene.", field="members")
        for wait in table.live:
            if wait.scene_id != scene.id or wait.kind != WaitKind.NAMED:
                continue
            if wait.member_id in chosen and not wait.ended:
                # They have been told already.
                del chosen[wait.member_id]
                wait.note, wait.due_at = note, due_at
                wait.reminded, wait.lapsed = wait.reminded and not wait.lapsed, False
            else:
                wait.over = True
        parts = [part for part in cast.load_cast(reader).parts if not part.retired and not scene.ooc]
        fresh = []
        for member_id in chosen:
            own = [part.id for part in parts if part.member_id == member_id]
            who = {"member_id": member_id, "character_id": own[0] if len(own) == 1 else None}
            terms = {"note": note, "due_at": due_at, "audience": EVERYONE}
            fresh.append(Wait(scene_id=scene.id, kind="named", source="named", **terms, **who))
        table.begin(fresh)


def skip_wait(reader: Reader, wait_id: str, *, if_open: bool = False) -> None:
    """A GM goes on without somebody. A player who was named may pass."""
    with writing(reader), deadlines.reviewing(reader.campaign, reader.member.id) as table:
        wait = db.session.get_one(Wait, wait_id)
        own = wait.member_id == reader.member.id
        if not reader.is_gm and not (own and wait.kind == WaitKind.NAMED):
            raise Forbidden("Only a GM can skip that.")
        if wait.over or is_settled(wait):
            if if_open:
                return
            raise Conflict("The scene no longer waits for that.")
        if wait.kind == WaitKind.GM:
            for each in table.live:
                if each.scene_id == wait.scene_id:
                    # Those that were done out of sight would otherwise be asked for again.
                    each.over, each.waived = True, each.waived or (None if is_settled(each) else "passed")
            return
        deadlines.waive(reader, wait, "passed" if own else "skipped")
        if wait.member_id and not own and wait.done_for is None:
            notices.tell(table.awaited(wait), "skipped", wait)


def act_for(reader: Reader, line: WaitView, submission: Submission, nonce: Nonce, seen: str = "") -> str:
    """A GM posts in somebody's place, which ends the wait for them.

    `seen` is the version of the wait's progress that the GM's page showed.
    """
    access.ensure_gm(reader)
    scene = access.scene_in(reader, line.scene_id)
    request = StandInRequest(line.id, line.name, seen)
    post_id = submit_post(reader, scene, replace(submission, card=request), nonce)
    # A post as their character may have ended it already.
    skip_wait(reader, line.id, if_open=True)
    return post_id


def set_pace(reader: Reader, hours: int | None = None, auto_skip: bool | None = None) -> None:
    """The time allowed applies to moves that are asked for from now on."""
    with moderating(reader):
        pace = campaign_pace(reader.campaign.id)
        if auto_skip is not None and auto_skip != pace.auto_skip:
            record(reader, f"switched automatic skipping {'on' if auto_skip else 'off'}")
            pace.auto_skip = auto_skip
        pace.hours = pace.hours if hours is None else _hours(hours)
        add(pace)


def set_presence(reader: Reader, orders: str | None = None, level: str | None = None) -> None:
    with writing(reader, even_archived=True):
        presence = preferences.presence(reader.member.id)
        if orders is not None:
            presence.orders = text.prose(orders, "orders", 1000).strip()
        if level is not None and level not in LEVELS:
            raise Refusal(f"The level must be one of {', '.join(LEVELS)}.", field="level")
        presence.level = level or presence.level
        add(presence)
        count_followers(reader)


def count_followers(reader: Reader) -> None:
    """Within the caller's transaction."""
    db.session.flush()
    here = (Member.campaign_id == reader.campaign.id, Member.left_at.is_(None), Presence.level == "all")
    webhook = db.session.get(Webhook, reader.campaign.id)
    follower = db.session.scalar(select(Member.id).join(Presence).where(*here).limit(1))
    reader.campaign.followed = bool(follower or (webhook and not webhook.stopped))


def set_away(reader: Reader, until: datetime | None, start: datetime | None = None) -> None:
    """With no end, they are back."""
    with writing(reader), deadlines.reviewing(reader.campaign) as table:
        presence = preferences.presence(reader.member.id)
        # An absence cannot be dated back to undo a deadline, but one that has begun can be made longer.
        began = presence.away_from if preferences.away_until(presence) else None
        if until is None:
            presence.away_from, presence.away_until = began, began and now()
        else:
            start = start if start and start > now() else began or now()
            if not max(start, now()) < until <= now() + LONGEST_ABSENCE:
                raise Refusal("Choose a day of return that is after you leave, and within a year.", field="until")
            presence.away_from, presence.away_until = start, until
        add(presence)
        for wait in table.live:
            if wait.member_id == reader.member.id:
                live.announce(reader, wait.scene_id, audience=wait.audience)
