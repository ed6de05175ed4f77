"""Who knows of an imported speaker that has spoken only in private.

It is worked out from the posts each time, so it follows a reveal, a new seat or a post in the open by itself.
"""

from sqlalchemy import Boolean, ColumnElement, and_, bindparam, exists, or_, select

from pbp.access import first_visible_position, visible
from pbp.models import Character, Member, Post, Scene, db
from pbp.models.audience import EVERYONE, GMS, Audience, only

# Whether the reader can see a post of a character's. It goes scene by scene, to skip the scenes closed to them.
_HAS_VISIBLE_POST = exists().where(
    Scene.campaign_id == Character.campaign_id,
    or_(~Scene.private, first_visible_position(Scene.id).is_not(None)),
    exists()
    .where(Post.character_id == Character.id, Post.scene_id == Scene.id, visible(Post, Scene.id))
    .correlate(Character, Scene),
)
# Whether the reader may know of a character. It takes the parameters of `Reader.bound`.
KNOWN = or_(
    ~Character.unlisted,
    bindparam("gm", type_=Boolean),
    Character.member_id == bindparam("member"),
    _HAS_VISIBLE_POST.correlate(Character),
)


def has_open_post(author: ColumnElement[bool], scene_id: str | None = None) -> ColumnElement[bool]:
    """Builds the condition that the whole table, or all of one scene, can read a post that `author` picks out."""
    in_the_open = and_(Post.audience == EVERYONE, or_(~Scene.private, Scene.id == scene_id))
    return exists().where(author, Post.scene_id == Scene.id, in_the_open).correlate_except(Post, Scene)


def unknown_in_scene(scene: Scene) -> set[str]:
    """Returns the ids of the unlisted characters whose names would be news to a scene's readers."""
    unlisted = select(Character.id).where(Character.campaign_id == scene.campaign_id, Character.unlisted)
    return set(db.session.scalars(unlisted.where(~has_open_post(Post.character_id == Character.id, scene.id))))


def character_audience(character: Character) -> Audience:
    """Returns who may read a line of the log that names a character."""
    if character.member_id is None:
        return GMS
    if character.unlisted and not db.session.scalar(select(has_open_post(Post.character_id == character.id))):
        return only([character.member_id])
    return EVERYONE


def placeholder_audience(placeholder: Member, successor: Member) -> Audience:
    """Returns who may read a line of the log that names a placeholder member. Ask before its posts change hands."""
    if db.session.scalar(select(has_open_post(Post.member_id == placeholder.id))):
        return EVERYONE
    return only([successor.id])
