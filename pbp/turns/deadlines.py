"""Reminders and deadlines. Each is marked on its wait under the campaign's lock, so it happens once."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, update

from pbp import live
from pbp.access import Reader, onlooker
from pbp.effects import notices, outbox, preferences
from pbp.effects.log import record
from pbp.models import Campaign, Character, Member, Outgoing, Post, Scene, Wait, db, now
from pbp.models.audience import EVERYONE, GMS, Audience, both, either
from pbp.models.kinds import WaitKind
from pbp.turns import rounds
from pbp.turns.order import current_order
from pbp.turns.queries import GRACE, USUAL_HOURS, is_settled, wait_deadline
from pbp.turns.wait_sync import CampaignWaits

LONGEST_WARNING = timedelta(hours=24)
AUTOMATIC = "The deadline passed, and this campaign skips automatically."


def review(campaign: Campaign, by: str | None = None) -> None:
    with reviewing(campaign, by):
        pass


@contextmanager
def reviewing(campaign: Campaign, by: str | None = None) -> Iterator[CampaignWaits]:
    """Gives the waits as they stand, and follows up whatever is done to them. The caller holds the lock."""
    table = CampaignWaits(campaign, by)
    before = {wait.id: _looks(wait) for wait in table.waits}
    table.catch_up()
    yield table
    table.catch_up()
    for wait in table.live:
        _halt_or_resume(table, wait)
    if [wait for wait in table.live if _fire(table, wait)]:
        table.by = None
        table.catch_up()
    _announce(table, before)
    _set_flags(table)
    _set_alarm(table)


def waive(reader: Reader, wait: Wait, how: str, reason: str = "") -> None:
    wait.waived, wait.ended = how, reader.campaign.clock
    if wait.kind == WaitKind.TURN:
        scene = db.session.get_one(Scene, wait.scene_id)
        standing = current_order(scene, wait.source)
        place = standing.of(wait.character_id or "")
        assert place
        rounds.close_turn(reader, scene, standing, place, reason)
    elif how == "skipped" and wait.member_id:
        character = db.session.get_one(Character, wait.character_id) if wait.character_id else None
        name = (character or db.session.get_one(Member, wait.member_id)).name
        about = db.session.get_one(Post, wait.post_id) if wait.post_id else db.session.get_one(Scene, wait.scene_id)
        record(reader, f"skipped {name}", reason, about, wait.audience)


def _halt_or_resume(table: CampaignWaits, wait: Wait) -> None:
    scene = db.session.get_one(Scene, wait.scene_id)
    halted = table.campaign.archived or scene.locked or scene.paused
    if wait.halted and not halted and wait.due_at and not wait.lapsed:
        wait.due_at = max(wait.due_at, now() + GRACE)
    wait.halted = halted


def _moments(table: CampaignWaits, wait: Wait) -> dict[str, datetime]:
    """What is still to happen to a wait, and when."""
    if wait.halted or wait.lapsed or is_settled(wait) or table.is_unclaimed(wait):
        return {}
    presence = preferences.presence(wait.member_id) if wait.member_id else None
    due_at, moments = wait_deadline(wait, presence), {}
    if due_at:
        moments["lapse"] = due_at
    if wait.done_for is not None:
        return moments
    if not wait.reminded and due_at:
        moments["remind"] = due_at - min(LONGEST_WARNING, (due_at - wait.created_at) / 4)
    elif not wait.reminded:
        usual = wait.created_at + timedelta(hours=table.pace.hours or USUAL_HOURS)
        returns = [preferences.away_until(preferences.presence(member.id)) or usual for member in table.awaited(wait)]
        moments["remind"] = max(usual, min(returns, default=usual))
    if not wait.excused and presence and presence.away_from and presence.away_until:
        leaves = max(presence.away_from, wait.created_at)
        if max(leaves, now()) < presence.away_until:
            moments["excuse"] = leaves
    return moments


def _fire(table: CampaignWaits, wait: Wait) -> bool:
    """Returns whether it skipped somebody."""
    due = {name for name, moment in _moments(table, wait).items() if moment <= now()}
    gms = [each for each in table.gms if each.id != wait.member_id]
    if "lapse" not in due:
        if "excuse" in due:
            wait.excused = True
            notices.tell(gms, "away", wait)
        if "remind" in due:
            wait.reminded = True
            notices.tell(table.awaited(wait), "reminder", wait)
        return False
    wait.lapsed = True
    skips = table.pace.auto_skip and not _ends_a_silent_round(wait)
    if skips:
        owner = next(each for each in table.gms if each.is_owner)
        waive(Reader(owner, table.campaign), wait, "skipped", AUTOMATIC)
    # A move that the table cannot see is skipped all the same, or the table would learn of it. Nobody is at fault.
    if wait.done_for is None:
        notices.tell(table.awaited(wait) if skips else gms, "skipped" if skips else "overdue", wait)
    return skips


def _ends_a_silent_round(wait: Wait) -> bool:
    """Otherwise an abandoned fight would go round, and send reminders, for ever."""
    if wait.kind != WaitKind.TURN or len(current_order(db.session.get_one(Scene, wait.scene_id)).waiting) > 1:
        return False
    began = select(func.min(Wait.clock)).where(Wait.source == wait.source).scalar_subquery()
    spoken = select(Post.id).where(Post.scene_id == wait.scene_id, Post.position > began, Post.audience == EVERYONE)
    return db.session.scalar(spoken.limit(1)) is None


def _looks(wait: Wait) -> tuple[Audience | None, tuple[object, ...]]:
    return wait.done_for, (wait.over, wait.waived, wait.lapsed, wait.due_at, wait.halted, wait.note)


def _announce(table: CampaignWaits, before: dict[str, tuple[Audience | None, tuple[object, ...]]]) -> None:
    noticed: dict[str, Audience] = defaultdict(lambda: GMS)
    for wait in table.waits:
        was_done_for, was = before.get(wait.id, (None, ()))
        if was != _looks(wait)[1]:
            noticed[wait.scene_id] = either(noticed[wait.scene_id], wait.audience)
        elif was_done_for != wait.done_for:
            knowing = both(wait.audience, either(was_done_for or GMS, wait.done_for or GMS))
            noticed[wait.scene_id] = either(noticed[wait.scene_id], knowing)
    for scene_id, audience in noticed.items():
        live.announce(onlooker(table.campaign), scene_id, audience=audience)


def _set_flags(table: CampaignWaits) -> None:
    db.session.flush()
    waiting, here = {wait.scene_id for wait in table.live}, Scene.campaign_id == table.campaign.id
    wanted = Scene.id.in_(waiting)
    db.session.execute(update(Scene).where(here, Scene.has_waits != wanted).values(has_waits=wanted))
    # A closed scene's round goes on when the scene is reopened.
    dormant = select(Scene.id).where(here, Scene.round_id.is_not(None)).limit(1)
    table.campaign.has_waits = bool(waiting or db.session.scalar(dormant))


def _set_alarm(table: CampaignWaits) -> None:
    """One row in the outbox brings the server back when the next thing is due."""
    line = f"alarm {table.campaign.id}"
    db.session.execute(delete(Outgoing).where(Outgoing.line == line))
    if moments := [moment for wait in table.live for moment in _moments(table, wait).values()]:
        outbox.queue("news", {"waits": True}, campaign_id=table.campaign.id, line=line, due_at=min(moments))
