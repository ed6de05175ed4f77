"""Revealing a whisper, a private passage or a roll."""

from pbp import access, markup, text
from pbp.access import Reader
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict, Refusal
from pbp.ledger import rolls
from pbp.locking import moderating
from pbp.models import Post, Revision, Roll, db
from pbp.models.audience import EVERYONE, named, only
from pbp.models.kinds import Review, Secrecy
from pbp.models.posts import is_taken_down
from pbp.moderation import desk
from pbp.posts.audience_limits import forget_past_readers
from pbp.posts.publishing import republish
from pbp.posts.redaction import all_rolls, document_of, insiders, noticing
from pbp.posts.roll_audiences import open_rolls, rolls_read_by, tie_to_scene_of


def reveal_secret(
    reader: Reader, post: Post, passage: int | None = None, reason: str = "", seen: str | None = None
) -> None:
    """Opens one passage, or with none the whisper itself, to everyone who reads what is around it.

    `seen` is the version that the GM read: after an edit, the same number may be another passage.
    """
    with moderating(reader):
        desk.ensure_version_read(post, seen)
        if is_taken_down(post):
            raise Conflict("This post has been taken down, so there is nothing to reveal.")
        if post.review == Review.HELD or post.approved_id is None:
            raise Conflict("This post has words that are not approved yet. Deal with those first.")
        if post.early_readers is not None:
            raise Conflict("The post that this answers is not approved yet. Deal with that first.")
        revision = db.session.get_one(Revision, post.approved_id)
        before = document_of(revision.id)
        known = rolls_read_by(post, before, None)
        if passage is None:
            if before.whisper is None and post.audience_limit == EVERYONE:
                raise Conflict("This post is not a whisper.")
            after = markup.Document(before.body)
            noticed = EVERYONE
            post.audience_limit = EVERYONE
            post.addressees = None
            post.limit_label = ""
            post.own_limit = None
        else:
            if not 0 <= passage < len(before.passages):
                raise Refusal("This post has no such passage.", field="passage")
            if before.passages[passage].revealed:
                raise Conflict("That passage has been revealed already.")
            after = before.revealed(passage)
            noticed = noticing(before, after, all_rolls(post))
        revision.document = after.to_json()
        if post.review == Review.RETURNED:
            _reveal_in_returned_edit(post, None if passage is None else before.passages[passage])
        forget_past_readers(post)
        open_rolls(post, rolls_read_by(post, after, None) - known, EVERYONE)
        for member in insiders(after, []) | named(post.audience_limit):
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
        if roll.secrecy == Secrecy.OPPOSED:
            raise Conflict("An opposed roll opens when the defender answers, or when it is called off.")
        if not rolls.is_private(roll, post):
            raise Conflict("Everyone in the scene can see this roll already.")
        roll.audience = EVERYONE
        roll.held_for = None
        roll.secrecy = Secrecy.REVEALED
        tie_to_scene_of(roll, post)
        close_items(reader, post, "revealed the roll", roll=roll.seq)
        record(reader, "revealed a roll", text.reason(reason), roll)
        republish(reader, post)
