"""Telling open pages that the people or characters at the table have changed."""

from sqlalchemy import select

from pbp import live
from pbp.access import Reader
from pbp.models import Character, Scene, db
from pbp.models.audience import EVERYONE, GMS


def announce(reader: Reader, *characters: Character) -> None:
    """Wakes every open scene, within a transaction. Name the characters when only they have changed.

    Players are not woken for non-player characters, of which they know nothing.
    """
    only_npcs = bool(characters) and all(character.member_id is None for character in characters)
    open_scenes = select(Scene.id).where(Scene.campaign_id == reader.campaign.id, ~Scene.closed)
    for scene_id in db.session.scalars(open_scenes).all():
        live.announce(reader, scene_id, audience=GMS if only_npcs else EVERYONE)
