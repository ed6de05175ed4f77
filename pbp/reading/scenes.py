"""What a GM needs to know to change a scene."""

from sqlalchemy import select

from pbp.models import Post, Scene, db


def has_posts(scene: Scene) -> bool:
    """Secret, held and hidden posts count, so this is for a GM alone."""
    return db.session.scalar(select(Post.id).where(Post.scene_id == scene.id).limit(1)) is not None
