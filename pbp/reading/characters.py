"""Where a character stands in the story."""

from sqlalchemy import func, select

from pbp.access import Reader, hears, visible
from pbp.database import fetch
from pbp.models import Answer, Call, Character, Post, Roll, db


def in_story(character: Character, reader: Reader | None = None) -> bool:
    """Whether a character has a post or has been attacked. With a reader, only what they can see counts."""
    posts = select(Post.id).where(Post.character_id == character.id)
    attacks = (
        select(Call.id)
        .join(Answer, Answer.call_id == Call.id)
        .join(Post, Post.id == Call.post_id)
        .join(Roll, (Roll.campaign_id == Post.campaign_id) & (Roll.seq == Call.roll))
        .where(Answer.character_id == character.id)
    )
    parameters = {}
    if reader and not reader.is_gm:
        posts = posts.where(visible(Post))
        attacks = attacks.where(visible(Post), hears(Call.audience), Roll.held_for.is_(None))
        parameters = reader.bound()
    return any(fetch(found.limit(1), parameters) for found in (posts, attacks))


def post_counts(reader: Reader) -> dict[str, int]:
    """How many posts each character has, secret ones included, so for a GM alone."""
    posts = select(func.count()).where(Post.character_id == Character.id).scalar_subquery()
    counted = select(Character.id, posts).where(Character.campaign_id == reader.campaign.id)
    return dict(db.session.execute(counted).all())
