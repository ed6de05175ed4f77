"""The only ways in which a secret gains readers."""

from sqlalchemy import Text, cast, exists, or_, select

from pbp import access, live, markup, text
from pbp.access import Reader
from pbp.actions import desk
from pbp.actions.base import moderating, record, republish, settle
from pbp.database import fetch, get
from pbp.errors import Conflict, Refusal
from pbp.models import Character, Member, Post, Revision, Roll, Scene, Seat, db
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, includes, named, only
from pbp.reading import rolls
from pbp.reading.filter import all_rolls, document_of, insiders, noticing, sift, sift_as
from pbp.reading.pacing import paced


def reveal(reader: Reader, post: Post, passage: int | None = None, reason: str = "", seen: str | None = None) -> None:
    """Opens one passage, or with none the whisper itself, to everyone who reads what is around it.

    `seen` is the version that the GM read: after an edit, the same number may be another passage.
    """
    with moderating(reader):
        desk.ensure_seen(post, seen)
        if post.withdrawn or post.erased or post.hidden_reason is not None:
            raise Conflict("This post has been taken down, so there is nothing to reveal.")
        if post.review or post.approved_id is None:
            raise Conflict("This post has words that are not approved yet. Deal with those first.")
        revision = db.session.get_one(Revision, post.approved_id)
        before = document_of(revision.id)
        known = _standing(post, before, None)
        if passage is None:
            if before.whisper is None and post.circle == EVERYONE:
                raise Conflict("This post is not a whisper.")
            after, noticed = markup.Document(before.body), EVERYONE
            post.circle, post.circle_label = EVERYONE, ""
        else:
            if not 0 <= passage < len(before.passages):
                raise Refusal("This post has no such passage.", field="passage")
            if before.passages[passage].revealed:
                raise Conflict("That passage has been revealed already.")
            after = before.revealed(passage)
            noticed = noticing(before, after, all_rolls(post))
        revision.document = after.to_json()
        _open_rolls(post, _standing(post, after, None) - known, EVERYONE)
        for member in insiders(after, []) | named(post.circle):
            _open_rolls(post, _standing(post, after, member) - _standing(post, before, member), only([member]))
        act = "revealed a whisper" if passage is None else "revealed a private passage"
        record(reader, act, text.reason(reason), post, noticed)
        republish(reader, post, noticed)


def reveal_roll(reader: Reader, roll: Roll, reason: str = "") -> None:
    """Opens a roll to everyone who can read the scene that its post is in."""
    with moderating(reader):
        post = access.post_in(reader, roll.post_id)
        if post.erased:
            raise Conflict("This roll’s post was erased, and its label would show the words again.")
        if post.review and roll.held_for is not None:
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


def pass_on(reader: Reader, character: Character, heir: Member) -> None:
    """Within the caller's transaction: lets a character's new player read what was said to it, and by it."""
    scenes = select(Scene.id).where(Scene.campaign_id == character.campaign_id)
    addressed = exists().where(Revision.post_id == Post.id, cast(Revision.document, Text).contains(character.id))
    concerned = select(Post.id, Member.role).join(Member, Member.id == Post.member_id).order_by(Post.position)
    concerned = concerned.where(Post.scene_id.in_(scenes), Post.insiders.is_not(None))
    concerned = concerned.where(or_(Post.character_id == character.id, Post.circle != EVERYONE, addressed))
    gains = only([heir.id])
    # For each post that the heir inherits, those whom a private reply must reach to be part of that conversation.
    conversations: dict[str | None, Audience] = {}
    for post_id, role in paced(fetch(concerned)):
        post = get(Post, post_id)
        # Held here, so that the session remembers them and each is read once.
        revisions = db.session.scalars(select(Revision).where(Revision.post_id == post.id)).all()
        # What a GM wrote in a character's voice may hold notes that the character never knew.
        spoken = post.character_id == character.id and role != "gm"
        before, circle, view = document_of(post.latest_id), post.circle, _view(post, heir.id)
        known = _standing(post, before, heir.id)
        for revision in revisions:
            shared = document_of(revision.id).shared(character.id, heir.id, post.member_id if spoken else None)
            revision.document = shared.to_json()
        after, party = document_of(post.latest_id), conversations.get(post.reply_to)
        answers = circle != EVERYONE and party is not None and both(circle, party) == party
        if spoken or answers:
            post.circle = either(circle, gains)
            conversations[post.id] = only([post.member_id]) if spoken else party or circle
        elif before.address and character.id in before.address.characters:
            conversations[post.id] = both(circle, only(before.whisper))
        _open_rolls(post, _standing(post, after, heir.id) - known, gains)
        for roll in all_rolls(post) if spoken else ():
            if roll.secrecy == "secret" and roll.member_id == post.member_id:
                widen(roll, gains)
        if any(map(db.session.is_modified, db.session.dirty)):
            # Otherwise the heir would learn which posts hold secrets that are still not theirs.
            republish(reader, post, GMS if _view(post, heir.id) == view else gains)

    spoke = exists().where(Post.scene_id == Seat.scene_id, Post.character_id == character.id)
    for seat in db.session.scalars(select(Seat).where(Seat.member_id == character.member_id, spoke)).all():
        has = db.session.get(Seat, (seat.scene_id, heir.id)) or seat
        db.session.merge(Seat(scene_id=seat.scene_id, member_id=heir.id, since=min(seat.since, has.since)))
        live.announce(reader, seat.scene_id)


def solve(post: Post, call: str, character: str, member: str) -> None:
    """Within the caller's transaction: opens a clue to a player who has passed its roll."""
    known = _standing(post, document_of(post.latest_id), member)
    for revision in db.session.scalars(select(Revision).where(Revision.post_id == post.id)):
        revision.document = document_of(revision.id).solved(call, character, member).to_json()
    _open_rolls(post, _standing(post, document_of(post.latest_id), member) - known, only([member]))


def bring_along(roll: Roll, post: Post) -> None:
    """Frees a moved post's roll from the private scene that it was rolled in."""
    if access.scene_audience(roll.scene_id, roll.position) != EVERYONE:
        roll.scene_id, roll.position = post.scene_id, post.position


def _view(post: Post, member: str) -> tuple[bool, str, list[int]]:
    sight = sift_as(member, document_of(post.approved_id or post.latest_id), all_rolls(post))
    return includes(post.circle, member), sight.document.source, [roll.seq for roll in sight.rolls]


def _standing(post: Post, document: markup.Document, member: str | None) -> set[int]:
    """The rolls that stand in text which a member can read."""
    if not includes(post.circle, member):
        return set()
    return {ref.number for ref in sift(document, [], member).document.refs}


def _open_rolls(post: Post, numbers: set[int], to: Audience) -> None:
    """A roll that was only as private as the words around it opens with them. A secret one stays secret."""
    for roll in all_rolls(post) if numbers else ():
        if roll.seq in numbers and roll.secrecy is None:
            widen(roll, to)
            if to == EVERYONE:
                bring_along(roll, post)


def widen(roll: Roll, to: Audience) -> None:
    if roll.held_for is None:
        roll.audience = either(roll.audience, to)
    else:
        roll.held_for = either(roll.held_for, to)
