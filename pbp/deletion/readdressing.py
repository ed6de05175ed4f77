"""Rewriting the secrets that are addressed to a character which is deleted or merged. Their readers do not change."""

from typing import Any

from sqlalchemy import ColumnElement, Text, cast, select, update

from pbp.db.session import fetch
from pbp.models import Character, Note, Post, Revision, Scene, db
from pbp.models.audience import includes


def readdress(character: Character, successor_id: str | None) -> None:
    """Has what was addressed to a character name its successor. With none, a conversation goes on with its player."""
    scenes = select(Scene.id).where(Scene.campaign_id == character.campaign_id)
    addressed = select(Post).where(Post.scene_id.in_(scenes), Post.addressees.contains(character.id))
    for post in db.session.scalars(addressed).all():
        player_id = character.member_id if includes(post.audience_limit, character.member_id) else None
        addressees = (post.addressees or "").split()
        addressees = _replaced(addressees, character.id, successor_id or player_id)
        post.addressees = " ".join(addressees) or None

    posts = select(Post.id).where(Post.scene_id.in_(scenes))
    _readdress_documents(Revision, Revision.post_id.in_(posts), character.id, successor_id)
    _readdress_documents(Note, Note.campaign_id == character.campaign_id, character.id, successor_id)


def _readdress_documents(
    model: type[Revision] | type[Note], in_campaign: ColumnElement[bool], old: str, new: str | None
) -> None:
    """Rewrites each stored document of a table that names the character `old`."""
    naming = select(model.id, model.document).where(in_campaign, cast(model.document, Text).contains(old))
    for row in fetch(naming):
        document = _readdressed(row.document, old, new)
        db.session.execute(update(model).where(model.id == row.id).values(document=document))


def _readdressed(stored: Any, old: str, new: str | None) -> Any:
    """Returns a stored document, or a part of one, with `new` for `old` in each of its addresses."""
    if isinstance(stored, list):
        return [_readdressed(each, old, new) for each in stored]
    if not isinstance(stored, dict):
        return stored
    changed = {key: _readdressed(value, old, new) for key, value in stored.items()}
    if old in stored.get("characters", ()):
        changed["characters"] = sorted(_replaced(stored["characters"], old, new))
    return changed


def _replaced(ids: list[str], old: str, new: str | None) -> list[str]:
    """Returns the ids in their order, each once, with `new` for `old` or with neither."""
    changed = (new if each == old else each for each in ids)
    return list(dict.fromkeys(each for each in changed if each))
