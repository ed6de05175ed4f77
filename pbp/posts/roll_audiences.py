"""Keeping a post's rolls as private as its words. All run in the caller's transaction."""

from sqlalchemy import or_, select

from pbp import access, markup
from pbp.access import Reader
from pbp.models import Post, Roll, Scene, db
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, includes
from pbp.models.kinds import Secrecy
from pbp.posts import cards
from pbp.posts.publishing import republish
from pbp.posts.redaction import all_rolls, redact


def bring_along(roll: Roll, post: Post) -> None:
    """Frees a moved post's roll from the private scene that it was rolled in."""
    if access.scene_audience(roll.scene_id, roll.position) != EVERYONE:
        roll.scene_id, roll.position = post.scene_id, post.position


def detach_moved_rolls(reader: Reader, scene: Scene) -> None:
    """Within the caller's transaction: call before a scene's readers change, or the scene is deleted.

    A roll stays with the scene that it was thrown in when its post is moved. It must not follow that scene's fate.
    """
    moved = (
        select(Post)
        .join(Roll, Roll.post_id == Post.id)
        .where(Roll.campaign_id == scene.campaign_id, Roll.scene_id == scene.id)
        .where(or_(Post.scene_id != scene.id, Post.own_limit.is_not(None)))
    )
    for post in db.session.scalars(moved).unique().all():
        for roll in all_rolls(post):
            if roll.scene_id == scene.id:
                attach_to_post(roll, post)
        republish(reader, post, GMS)


def attach_to_post(roll: Roll, post: Post) -> None:
    """Ties a roll to the scene that its post is in now. One from a private scene is no more open than the post."""
    if access.scene_audience(roll.scene_id, roll.position) != EVERYONE:
        roll.audience = both(roll.audience, post.audience_limit)
        if roll.held_for is not None:
            roll.held_for = both(roll.held_for, post.audience_limit)
        for pending in cards.pending_audiences(roll):
            pending.audience = both(pending.audience or EVERYONE, post.audience_limit)
    roll.scene_id = post.scene_id
    roll.position = post.position


def rolls_read_by(post: Post, document: markup.Document, member: str | None) -> set[int]:
    """The numbers of the rolls that stand in text which a member can read."""
    if not includes(post.audience_limit, member):
        return set()
    return {ref.number for ref in redact(document, [], member).document.refs}


def open_rolls(post: Post, numbers: set[int], to: Audience) -> None:
    """Opens rolls that were only as private as the words around them. A secret one stays secret."""
    for roll in all_rolls(post) if numbers else ():
        if roll.seq not in numbers:
            continue
        if roll.secrecy in (None, "revealed"):
            widen(roll, to)
            if to == EVERYONE:
                bring_along(roll, post)
        elif roll.secrecy == Secrecy.OPPOSED:
            for pending in cards.pending_audiences(roll):
                pending.audience = either(pending.audience or GMS, to)


def widen(roll: Roll, to: Audience) -> None:
    """Lets more members see a roll, now or once it is approved."""
    if roll.held_for is None:
        roll.audience = either(roll.audience, to)
    else:
        roll.held_for = either(roll.held_for, to)
