"""What every write to a campaign shares: its lock, its log, its desk and telling open pages."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gevent import get_hub
from sqlalchemy import Boolean, bindparam, case, update
from sqlalchemy.orm.attributes import set_committed_value

from pbp import access, live
from pbp.access import Reader
from pbp.actions import indexing, outbox
from pbp.database import add, fetch, release, transaction
from pbp.errors import Missing
from pbp.models import Campaign, DeskItem, LogLine, Post, Roll, Scene, db
from pbp.models.audience import EVERYONE, Audience, both, either, only
from pbp.reading import body
from pbp.reading.filter import all_rolls, document_of

Result = TypeVar("Result")

_TICK = (
    update(Campaign)
    .where(Campaign.id == bindparam("campaign"))
    .values(clock=Campaign.clock + 1)
    .values(shifted=case((bindparam("quiet", type_=Boolean), Campaign.shifted), else_=Campaign.clock + 1))
    .returning(Campaign.clock, Campaign.shifted)
)


def tick(campaign: Campaign, quiet: bool = False) -> int:
    """Advances the campaign's clock, which also locks its row until the transaction ends.

    A `quiet` write, such as an ordinary post, changes nothing that another's checks rest on. So a run of them
    need not each read everything again.
    """
    known = campaign.clock
    if not (rows := fetch(_TICK, {"campaign": campaign.id, "quiet": quiet})):
        raise Missing
    clock, shifted = rows[0]
    if clock != known + 1 and shifted > known:
        # Somebody wrote since we read, so every check from here on must see the rows afresh.
        db.session.expire_all()
    set_committed_value(campaign, "clock", clock)
    set_committed_value(campaign, "shifted", shifted)
    return int(clock)


@contextmanager
def writing(reader: Reader, *, even_archived: bool = False, quiet: bool = False) -> Iterator[int]:
    """Writes to one campaign are serial, which keeps its ledger free of gaps."""
    with transaction():
        clock = tick(reader.campaign, quiet)
        if reader.member.left_at:
            raise Missing
        if not even_archived:
            access.ensure_in_play(reader.campaign)
        yield clock
        outbox.send_news(reader)


@contextmanager
def moderating(reader: Reader) -> Iterator[int]:
    with writing(reader) as clock:
        access.ensure_gm(reader)
        outbox.stir(reader)
        yield clock


def off_loop(work: Callable[..., Result], *arguments: object) -> Result:
    """Runs slow native code on a real thread, so that the process goes on serving."""
    release()
    result: Result = get_hub().threadpool.apply(work, arguments)
    return result


def republish(reader: Reader, post: Post, noticed_by: Audience = EVERYONE) -> None:
    """Call after changing anything about a post or its rolls."""
    db.session.flush()
    before = post.audience
    document = document_of(post.approved_id or post.latest_id)
    body.store_common_view(post, document, all_rolls(post))
    outbox.changed(reader, post, document)
    indexing.refresh(post)
    readers = both(either(before, post.audience), access.scene_audience(post.scene_id, post.position))
    live.announce(reader, post.scene_id, post.id, both(readers, noticed_by))


def record(
    reader: Reader,
    act: str,
    reason: str = "",
    about: Post | Roll | Scene | None = None,
    audience: Audience = EVERYONE,
) -> LogLine:
    """Writes a line in the moderation log."""
    if isinstance(about, Post) and about.approved_id is None:
        # The reason may speak of words that never get approved.
        audience = both(audience, only([about.member_id]))
    line = LogLine(
        campaign_id=reader.campaign.id,
        # A tick of its own, since the log is ordered and paged by it.
        clock=tick(reader.campaign),
        member_id=reader.member.id,
        act=act,
        reason=reason,
        scene_id=about.id if isinstance(about, Scene) else None,
        post_id=about.id if isinstance(about, Post) else None,
        roll=about.seq if isinstance(about, Roll) else None,
        audience=audience,
    )
    return add(line)


def settle(
    reader: Reader, post: Post, deed: str, kinds: Collection[str] | None = None, roll: int | None = None
) -> None:
    """Takes a post's items off the desk."""
    items = update(DeskItem).where(DeskItem.post_id == post.id, DeskItem.outcome.is_(None))
    if kinds:
        items = items.where(DeskItem.kind.in_(kinds))
    if roll:
        items = items.where(DeskItem.roll == roll)
    db.session.execute(items.values(outcome=f"{reader.member.name} {deed}"))
