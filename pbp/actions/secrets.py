"""Revealing secrets, and keeping a post's rolls as private as its words."""

from collections.abc import Sequence

from sqlalchemy import or_, select

from pbp import access, markup, text
from pbp.access import Reader
from pbp.actions import desk
from pbp.actions.base import moderating, record, republish, settle
from pbp.errors import Conflict, Refusal
from pbp.models import Call, Post, Revision, Roll, Scene, db
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, includes, named, only
from pbp.reading import circles, rolls
from pbp.reading.filter import all_rolls, document_of, insiders, noticing, sift
from pbp.reading.roster import Roster


def reveal(reader: Reader, post: Post, passage: int | None = None, reason: str = "", seen: str | None = None) -> None:
    """Opens one passage, or with none the whisper itself, to everyone who reads what is around it.

    `seen` is the version that the GM read: after an edit, the same number may be another passage.
    """
    with moderating(reader):
        desk.ensure_seen(post, seen)
        if post.withdrawn or post.erased or post.hidden_reason is not None:
            raise Conflict("This post has been taken down, so there is nothing to reveal.")
        if post.review == "held" or post.approved_id is None:
            raise Conflict("This post has words that are not approved yet. Deal with those first.")
        if post.early_readers is not None:
            raise Conflict("The post that this answers is not approved yet. Deal with that first.")
        revision = db.session.get_one(Revision, post.approved_id)
        before = document_of(revision.id)
        known = rolls_read_by(post, before, None)
        if passage is None:
            if before.whisper is None and post.circle == EVERYONE:
                raise Conflict("This post is not a whisper.")
            after, noticed = markup.Document(before.body), EVERYONE
            post.circle = EVERYONE
            post.circle_addressees = None
            post.circle_label = ""
            post.own_circle = None
        else:
            if not 0 <= passage < len(before.passages):
                raise Refusal("This post has no such passage.", field="passage")
            if before.passages[passage].revealed:
                raise Conflict("That passage has been revealed already.")
            after = before.revealed(passage)
            noticed = noticing(before, after, all_rolls(post))
        revision.document = after.to_json()
        if post.review == "returned":
            _reveal_in_returned_edit(post, None if passage is None else before.passages[passage])
        _forget_past_readers(post)
        open_rolls(post, rolls_read_by(post, after, None) - known, EVERYONE)
        for member in insiders(after, []) | named(post.circle):
            gained = rolls_read_by(post, after, member) - rolls_read_by(post, before, member)
            open_rolls(post, gained, only([member]))
        act = "revealed a whisper" if passage is None else "revealed a private passage"
        record(reader, act, text.reason(reason), post, noticed)
        republish(reader, post, noticed)


def _reveal_in_returned_edit(post: Post, revealed: markup.Passage | None) -> None:
    """Reveals the same words in the edit that its author has to revise, so that approving it hides nothing again."""
    revision = db.session.get_one(Revision, post.latest_id)
    document = document_of(revision.id)
    if revealed is None:
        if document.body.source == document_of(post.approved_id or revision.id).body.source:
            revision.document = markup.Document(document.body).to_json()
        return
    for passage in document.passages:
        if passage.source == revealed.source and not passage.revealed:
            revision.document = document.revealed(passage.index).to_json()
            return


def reveal_roll(reader: Reader, roll: Roll, reason: str = "") -> None:
    """Opens a roll to everyone who can read the scene that its post is in."""
    with moderating(reader):
        post = access.post_in(reader, roll.post_id)
        if post.erased:
            raise Conflict("This roll’s post was erased, and its label would show the words again.")
        if (post.review or post.early_readers) and roll.held_for is not None:
            raise Conflict("This roll waits with words that are not approved yet. Deal with those first.")
        if roll.secrecy == "opposed":
            raise Conflict("An opposed roll opens when the defender answers, or when it is called off.")
        if not rolls.is_sealed(roll, post):
            raise Conflict("Everyone in the scene can see this roll already.")
        roll.audience, roll.held_for, roll.secrecy = EVERYONE, None, "revealed"
        roll.scene_id, roll.position = post.scene_id, post.position
        settle(reader, post, "revealed the roll", roll=roll.seq)
        record(reader, "revealed a roll", text.reason(reason), roll)
        republish(reader, post)


def solve(post: Post, call: str, character: str, member: str) -> None:
    """Within the caller's transaction: opens a clue to a player who has passed its roll."""
    known = rolls_read_by(post, document_of(post.latest_id), member)
    for revision in db.session.scalars(select(Revision).where(Revision.post_id == post.id)):
        revision.document = document_of(revision.id).solved(call, character, member).to_json()
    open_rolls(post, rolls_read_by(post, document_of(post.latest_id), member) - known, only([member]))


def publish_new_words(post: Post) -> None:
    """Within the caller's transaction: settles who an edit is for, now that readers get it."""
    circle = circles.for_new_words(Roster(post.campaign_id), post)
    if circle != post.circle:
        post.circle = circle
        # It has all of its addressees, so no move is keeping it from any.
        post.own_circle = None
    _forget_past_readers(post)


def _forget_past_readers(post: Post) -> None:
    """The post says something that it did not say in the scenes that it has left."""
    if post.own_circle is None or post.past_readers is None:
        post.past_readers = None
    else:
        post.past_readers = both(post.past_readers, access.scene_audience(post.scene_id, post.position))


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
        .where(or_(Post.scene_id != scene.id, Post.own_circle.is_not(None)))
    )
    for post in db.session.scalars(moved).unique().all():
        for roll in all_rolls(post):
            if roll.scene_id == scene.id:
                attach_to_post(roll, post)
        republish(reader, post, GMS)


def attach_to_post(roll: Roll, post: Post) -> None:
    """Ties a roll to the scene that its post is in now. One from a private scene is no more open than the post."""
    if access.scene_audience(roll.scene_id, roll.position) != EVERYONE:
        roll.audience = both(roll.audience, post.circle)
        if roll.held_for is not None:
            roll.held_for = both(roll.held_for, post.circle)
        for call in _calls_of_attack(roll):
            call.audience = both(call.audience or EVERYONE, post.circle)
    roll.scene_id = post.scene_id
    roll.position = post.position


def rolls_read_by(post: Post, document: markup.Document, member: str | None) -> set[int]:
    """The numbers of the rolls that stand in text which a member can read."""
    if not includes(post.circle, member):
        return set()
    return {ref.number for ref in sift(document, [], member).document.refs}


def open_rolls(post: Post, numbers: set[int], to: Audience) -> None:
    """Opens rolls that were only as private as the words around them. A secret one stays secret."""
    for roll in all_rolls(post) if numbers else ():
        if roll.seq not in numbers:
            continue
        if roll.secrecy in (None, "revealed"):
            widen(roll, to)
            if to == EVERYONE:
                bring_along(roll, post)
        elif roll.secrecy == "opposed":
            for call in _calls_of_attack(roll):
                call.audience = either(call.audience or GMS, to)


def _calls_of_attack(roll: Roll) -> Sequence[Call]:
    """An attack is sealed until it is answered, and then opens to its call's audience."""
    return db.session.scalars(select(Call).where(Call.post_id == roll.post_id, Call.roll == roll.seq)).all()


def widen(roll: Roll, to: Audience) -> None:
    """Lets more members see a roll, now or once it is approved."""
    if roll.held_for is None:
        roll.audience = either(roll.audience, to)
    else:
        roll.held_for = either(roll.held_for, to)
