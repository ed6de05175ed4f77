"""Deleting a scene that has no posts. What outlives it gains no readers."""

from sqlalchemy import delete, select, update

from pbp import access, live
from pbp.access import Reader
from pbp.actions.base import moderating, record, republish
from pbp.errors import Conflict
from pbp.models import Call, Change, LogLine, Post, Roll, Round, Scene, Spend, Wait, db
from pbp.models.audience import EVERYONE, GMS, both
from pbp.reading.pacing import paced
from pbp.reading.scenes import has_posts


def delete_scene(reader: Reader, scene: Scene) -> None:
    with moderating(reader) as clock:
        if has_posts(scene):
            raise Conflict("This scene has posts, so it cannot be deleted. Move them out first, or close it.")
        readers = access.scene_audience(scene.id, clock)
        _release_rolls(reader, scene)
        _release_log_lines(scene)
        # A call that has moved is still waited for.
        new_scene = select(Post.scene_id).where(Post.id == Wait.post_id).scalar_subquery()
        calls = update(Wait).where(Wait.scene_id == scene.id, Wait.post_id.is_not(None))
        db.session.execute(calls.values(scene_id=new_scene))
        # Actions cannot be given back to a round that is gone.
        rounds = select(Round.id).where(Round.scene_id == scene.id)
        db.session.execute(delete(Spend).where(Spend.round_id.in_(rounds)))
        db.session.execute(delete(Change).filter_by(campaign_id=scene.campaign_id, scene_id=scene.id))
        record(reader, f"deleted the empty scene “{scene.title}”", audience=readers)
        live.announce(reader, scene.id, audience=readers)
        db.session.delete(scene)


def _release_rolls(reader: Reader, scene: Scene) -> None:
    """The rolls of posts that were moved out follow them, and name as their audience those who had seats here."""
    left_behind = select(Roll).filter_by(campaign_id=scene.campaign_id, scene_id=scene.id)
    for roll in paced(db.session.scalars(left_behind).all()):
        seated = access.scene_audience(scene.id, roll.position)
        post = db.session.get_one(Post, roll.post_id)
        roll.scene_id, roll.position = post.scene_id, post.position
        if seated == EVERYONE:
            continue
        roll.audience = both(roll.audience, seated)
        if roll.held_for is not None:
            roll.held_for = both(roll.held_for, seated)
        # An attack gets its call's audience when it is answered.
        for call in db.session.scalars(select(Call).filter_by(post_id=post.id, roll=roll.seq)):
            call.audience = both(call.audience or EVERYONE, seated)
        republish(reader, post, GMS)


def _release_log_lines(scene: Scene) -> None:
    """The log keeps what was done to the scene, for those who could read that."""
    lines = select(LogLine).filter_by(campaign_id=scene.campaign_id, scene_id=scene.id)
    for line in paced(db.session.scalars(lines).all()):
        line.audience = both(line.audience, access.scene_audience(scene.id, line.clock))
        line.act = f"{line.act} (“{scene.title}”, since deleted)"
        line.scene_id = None
