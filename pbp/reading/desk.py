"""What waits for a GM, across all their campaigns."""

from dataclasses import dataclass

from sqlalchemy import select

from pbp import access
from pbp.access import Reader
from pbp.models import DeskItem, Member, Post, Roll, Scene, db
from pbp.reading import campaigns, history, posts, transcript
from pbp.reading.pacing import paced
from pbp.reading.posts import PostView

PAGE = 30
CONTEXT = 2


@dataclass
class Card:
    item: DeskItem
    reader: Reader
    raised_by: str
    scene: Scene
    post: PostView
    revision: str
    context: list[PostView]
    rolls: list[Roll]
    changes: list[tuple[str, str]]


@dataclass
class Desk:
    cards: list[Card]
    waiting: int
    runs_games: bool


def desk(user_id: str) -> Desk:
    """The oldest items in the campaigns that somebody runs. Those of an archived one wait until it is back in play."""
    run = [reader for reader in access.readers(user_id) if reader.is_gm]
    readers = {reader.campaign.id: reader for reader in run if not reader.campaign.archived}
    oldest = (
        select(DeskItem, Member.name, Post, Scene)
        .join(Member, Member.id == DeskItem.member_id)
        .join(Post, Post.id == DeskItem.post_id)
        .join(Scene, Scene.id == Post.scene_id)
        .where(DeskItem.campaign_id.in_(readers), DeskItem.outcome.is_(None))
        .order_by(DeskItem.created_at, DeskItem.clock)
        .limit(PAGE)
    )
    cards = [_card(readers[row[0].campaign_id], *row) for row in paced(db.session.execute(oldest).all())]
    return Desk(cards, sum(map(campaigns.waiting, readers.values())), bool(run))


def version(item: DeskItem, post: Post) -> str:
    """Names what the GM read: the post's words and, since a player can add to it, the note."""
    return f"{post.latest_id}.{len(item.note)}" if item.note else post.latest_id


def _card(reader: Reader, item: DeskItem, raised_by: str, post: Post, scene: Scene) -> Card:
    view = posts.one(reader, post.id, whole=True)
    context = transcript.page(reader, scene, before=post.id, limit=CONTEXT).posts
    if view.reply_to and view.reply_to not in {each.id for each in context}:
        context.insert(0, posts.one(reader, view.reply_to))
    versions = history.versions(reader, post) if item.kind in ("approval", "reworded") and view.edited else []
    # An edit is weighed against what readers have now; reworded dice against the words they were rolled under.
    rolled_under = next((each for each in versions if each.rolled), None)
    approved = next((each for each in versions[-2::-1] if each.approved), None)
    base = rolled_under if item.kind == "reworded" else approved or (versions[-2] if len(versions) > 1 else None)
    changes = history.compare(base.text, versions[-1].text) if base else []
    rolls = [roll for roll in view.rolls if item.roll in (None, roll.seq)]
    return Card(item, reader, raised_by, scene, view, version(item, post), context, rolls, changes)
