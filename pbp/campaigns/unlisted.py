"""Who knows of an imported speaker that has spoken only in private.

It is worked out from the posts each time, so it follows a reveal, a new seat or a post in the open by itself.
"""

from sqlalchemy import Boolean, ColumnElement, and_, bindparam, exists, or_, select

from pbp.access import first_visible_position, visible
from pbp.models import Character, Member, Post, Scene, db
from pbp.models.audience import EVERYONE, GMS, Audience, only

# Scene by scene, so that the posts of a scene that is closed to the reader are never gone through.
_HEARD = exists().where(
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
    _HEARD.correlate(Character),
)


def has_open_post(author: ColumnElement[bool], scene_id: str | None = None) -> ColumnElement[bool]:
    """Whether the whole table, or everybody in one scene, can read one of the posts that `author` picks out."""
    in_the_open = and_(Post.audience == EVERYONE, or_(~Scene.private, Scene.id == scene_id))
    return exists().where(author, Post.scene_id == Scene.id, in_the_open).correlate_except(Post, Scene)


def strangers(scene: Scene) -> set[str]:
    """The ids of the characters whose names would be news to a scene's readers."""
    unlisted = select(Character.id).where(Character.campaign_id == scene.campaign_id, Character.unlisted)
    return set(db.session.scalars(unlisted.where(~has_open_post(Post.character_id == Character.id, scene.id))))


def character_audience(character: Character) -> Audience:
    """Who may read a line of the log that names a character."""
    if character.member_id is None:
        return GMS
    if character.unlisted and not db.session.scalar(select(has_open_post(Post.character_id == character.id))):
        return only([character.member_id])
    return EVERYONE


def placeholder_audience(place: Member, taker: Member) -> Audience:
    """Who may read a line of the log that names an imported place. Ask before its posts change hands."""
    return EVERYONE if db.session.scalar(select(has_open_post(Post.member_id == place.id))) else only([taker.id])
