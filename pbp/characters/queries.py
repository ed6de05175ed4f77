"""Where a character stands in the story, and who is in a scene."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import func, select

from pbp import access
from pbp.access import Reader, in_audience, visible
from pbp.campaigns import unlisted
from pbp.campaigns.cast import CastCharacter, load_cast
from pbp.db.session import fetch
from pbp.errors import Refusal
from pbp.models import Answer, Call, Character, Post, Roll, Scene, db
from pbp.models.audience import includes
from pbp.models.kinds import Role

MAX_ASKED = 50


def is_in_story(character: Character, reader: Reader | None = None) -> bool:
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
        attacks = attacks.where(visible(Post), in_audience(Call.audience), Roll.held_for.is_(None))
        parameters = reader.bound()
    return any(fetch(found.limit(1), parameters) for found in (posts, attacks))


def post_counts(reader: Reader) -> dict[str, int]:
    """How many posts each character has, secret ones included, so for a GM alone."""
    posts = select(func.count()).where(Post.character_id == Character.id).scalar_subquery()
    counted = select(Character.id, posts).where(Character.campaign_id == reader.campaign.id)
    return dict(db.session.execute(counted).all())


def characters_in_scene(reader: Reader, scene: Scene) -> list[CastCharacter]:
    """The characters that a GM can ask of in a scene: the GMs' own, and those whose players can read it."""
    access.ensure_gm(reader)
    cast, seated = load_cast(reader), access.scene_audience(scene.id, reader.campaign.clock + 1)
    gms = {None, *(person.id for person in cast.people if person.role == Role.GM)}
    active = [part for part in cast.parts if not part.retired]
    here = [part for part in active if part.member_id in gms or includes(seated, part.member_id)]
    # Like the GMs' own, a character that the scene has not heard of is asked only when it is chosen.
    unheard = unlisted.unknown_in_scene(scene)
    return [replace(part, member_id=None) if part.id in unheard else part for part in here]


def chosen_characters(reader: Reader, scene: Scene, chosen: Sequence[str] | None) -> list[Character]:
    """The chosen characters or, by default, every player's in the scene."""
    here = {part.id: part for part in characters_in_scene(reader, scene)}
    chosen = [part.id for part in here.values() if part.member_id] if chosen is None else list(dict.fromkeys(chosen))
    if not 0 < len(chosen) <= MAX_ASKED:
        raise Refusal(f"Choose from 1 to {MAX_ASKED} characters.", field="characters")
    if not here.keys() >= set(chosen):
        raise Refusal("One of those characters is not in this scene.", field="characters")
    return [access.character_in(reader, each) for each in chosen]
