"""Deleting a character, and merging it into another. Neither touches the ledger, or gives a secret a new reader."""

from typing import Any

from sqlalchemy import Text, cast, delete, select, update
from sqlalchemy.orm import aliased

from pbp import access
from pbp.access import Reader
from pbp.campaigns.unlisted import character_audience
from pbp.characters.queries import is_in_story
from pbp.db.session import fetch
from pbp.effects import cast_changes, outbox
from pbp.effects.log import record
from pbp.errors import Conflict, Refusal
from pbp.locking import moderating, writing
from pbp.media import pictures
from pbp.models import (
    Answer,
    Call,
    Character,
    Note,
    Post,
    Revision,
    Roll,
    SavedDraft,
    Scene,
    Spend,
    Turn,
    Wait,
    db,
)
from pbp.models.audience import EVERYONE, GMS, both, includes
from pbp.posts.publishing import republish
from pbp.turns import rounds
from pbp.turns.order import current_order, turn_order


def delete_character(reader: Reader, character: Character) -> None:
    """Deletes a character that has no posts. Rolls that were made for it stay, under its name."""
    with writing(reader):
        access.ensure_plays(reader, character)
        if is_in_story(character, reader):
            message = f"{character.name} has posts or has been attacked, so cannot be deleted."
            raise Conflict(f"{message} Retire the character, or have a GM merge it into another.")
        record(reader, f"deleted the character {character.name}", audience=character_audience(character))
        cast_changes.announce(reader, character)
        asking = _posts_that_ask(character)
        _drop_requests(character)
        _release_rolls(character)
        _withdraw(reader, character, None)
        if is_in_story(character):
            # A refusal would tell its player of a secret. To them, a non-player character is as good as gone.
            act = f"left {character.name} to the GMs, retired, because secret posts or attacks name it"
            record(reader, act, audience=GMS)
        else:
            db.session.delete(character)
        _refresh(reader, asking)


def merge_character(reader: Reader, character: Character, kept: Character) -> None:
    """Gives all that `character` did to `kept`, and deletes it. Only the name, player and sheet of `kept` remain."""
    with moderating(reader):
        if kept.id == character.id:
            raise Refusal("Choose another character to merge this one into.", field="into")
        cast_changes.announce(reader, character)
        known_to = character_audience(character)
        if known_to == EVERYONE:
            kept.unlisted = False
        record(reader, f"merged {character.name} into {kept.name}", audience=both(known_to, character_audience(kept)))
        if character.member_id and not kept.member_id:
            record(reader, f"gave the part of {character.name} to the GMs", audience=known_to)
        asking = _posts_that_ask(character)
        _merge_answers(character, kept)
        _merge_turns(character, kept)
        for model in (Post, Roll, Spend):
            db.session.execute(update(model).filter_by(character_id=character.id).values(character_id=kept.id))
        # A wait on anybody else is worked out anew, from the rounds and calls.
        same_player = (Wait.character_id == character.id, Wait.member_id.is_not_distinct_from(kept.member_id))
        db.session.execute(update(Wait).where(*same_player).values(character_id=kept.id))
        _withdraw(reader, character, kept.id)
        db.session.delete(character)
        _refresh(reader, asking)


def _posts_that_ask(character: Character) -> set[str]:
    """The posts with a call that the character has yet to answer."""
    asking = select(Call.post_id).join(Answer, Answer.call_id == Call.id)
    return set(db.session.scalars(asking.where(Answer.character_id == character.id, Answer.roll.is_(None))))


def _drop_requests(character: Character) -> None:
    """The GM's calls no longer ask for it. An attack still needs its defender."""
    not_an_attack = select(Call.id).where(Call.id == Answer.call_id, Call.roll.is_(None)).exists()
    db.session.execute(delete(Answer).where(Answer.character_id == character.id, Answer.roll.is_(None), not_an_attack))


def _release_rolls(character: Character) -> None:
    """Rolls that a GM made for it keep only its name. Those of its own posts and defences stay its own."""
    own_post = select(Post.id).where(Post.id == Roll.post_id, Post.character_id == character.id).exists()
    defence = select(Answer.roll).where(Answer.character_id == character.id, Answer.roll == Roll.seq).exists()
    made_for_it = update(Roll).where(Roll.character_id == character.id, ~own_post, ~defence)
    db.session.execute(made_for_it.values(character_id=None))


def _merge_answers(character: Character, kept: Character) -> None:
    """Where one call asked both, an answer that was made outranks one that was not, and otherwise that of `kept`."""
    other = aliased(Answer)
    made = select(other.call_id).where(other.character_id == character.id, other.roll.is_not(None))
    outranked = (Answer.character_id == kept.id, Answer.roll.is_(None), Answer.call_id.in_(made))
    db.session.execute(delete(Answer).where(*outranked))
    taken = select(other.call_id).where(other.character_id == kept.id)
    free = (Answer.character_id == character.id, Answer.call_id.not_in(taken))
    db.session.execute(update(Answer).where(*free).values(character_id=kept.id))


def _merge_turns(character: Character, kept: Character) -> None:
    """In a round that has both, `kept` keeps its own turn."""
    other = aliased(Turn)
    taken = select(other.round_id).where(other.character_id == kept.id)
    free = (Turn.character_id == character.id, Turn.round_id.not_in(taken))
    db.session.execute(update(Turn).where(*free).values(character_id=kept.id))


def _withdraw(reader: Reader, character: Character, successor: str | None) -> None:
    """Takes a character out of play, and has what still names it name its successor, or nobody."""
    _readdress(character, successor)
    character.member_id = None
    character.retired = True
    pictures.set_portrait(character, None)
    db.session.flush()
    _leave_rounds(reader, character)

    # The GM waits on the player by name, whatever has become of the character.
    db.session.execute(update(Wait).filter_by(character_id=character.id, kind="named").values(character_id=None))
    db.session.execute(delete(Wait).filter_by(character_id=character.id))
    scenes = select(Scene.id).where(Scene.campaign_id == character.campaign_id)
    drafts = update(SavedDraft).where(SavedDraft.scene_id.in_(scenes), SavedDraft.character == character.id)
    db.session.execute(drafts.values(character=successor or ""))


def _readdress(character: Character, successor: str | None) -> None:
    """Has what was addressed to a character name its successor. With none, a conversation goes on with its player."""
    scenes = select(Scene.id).where(Scene.campaign_id == character.campaign_id)
    circled = select(Post).where(Post.scene_id.in_(scenes), Post.addressees.contains(character.id))
    for post in db.session.scalars(circled).all():
        player = character.member_id if includes(post.audience_limit, character.member_id) else None
        addressees = _replaced((post.addressees or "").split(), character.id, successor or player)
        post.addressees = " ".join(addressees) or None

    posts = select(Post.id).where(Post.scene_id.in_(scenes))
    documents = {Revision: Revision.post_id.in_(posts), Note: Note.campaign_id == character.campaign_id}
    model: Any
    for model, within in documents.items():
        naming = select(model.id, model.document).where(within, cast(model.document, Text).contains(character.id))
        for row_id, document in fetch(naming):
            readdressed = _readdressed(document, character.id, successor)
            db.session.execute(update(model).where(model.id == row_id).values(document=readdressed))


def _leave_rounds(reader: Reader, character: Character) -> None:
    """For a retired character. If a round waited on it alone, the next one begins."""
    playing = select(Scene).join(Turn, Turn.round_id == Scene.round_id).where(Turn.character_id == character.id)
    scenes = db.session.scalars(playing).all()
    for scene in scenes:
        found = current_order(scene)
        place = found.of(character.id)
        assert place
        rounds.close_turn(reader, scene, found, place)
    db.session.flush()
    db.session.execute(delete(Turn).filter_by(character_id=character.id))
    for scene in scenes:
        if turn_order(scene) is None:
            scene.round_id = None


def _readdressed(stored: Any, old: str, new: str | None) -> Any:
    """A stored document with another character in its addresses. Their readers stay as they are."""
    if isinstance(stored, list):
        return [_readdressed(each, old, new) for each in stored]
    if not isinstance(stored, dict):
        return stored
    changed = {key: _readdressed(value, old, new) for key, value in stored.items()}
    if old in stored.get("characters", ()):
        changed["characters"] = sorted(_replaced(stored["characters"], old, new))
    return changed


def _replaced(ids: list[str], old: str, new: str | None) -> list[str]:
    """The ids in their order, each once, with `new` in place of `old` or with neither."""
    changed = (new if each == old else each for each in ids)
    return list(dict.fromkeys(each for each in changed if each))


def _refresh(reader: Reader, asking: set[str]) -> None:
    """Redraws the cards that asked for the character, and has the waits worked out again."""
    db.session.flush()
    db.session.expire_all()
    for post_id in asking:
        republish(reader, db.session.get_one(Post, post_id))
    outbox.mark_waits_stale(reader)
