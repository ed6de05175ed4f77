from sqlalchemy import select

from pbp.models import Post, Revision, db
from pbp.models.audience import only
from pbp.posts.redaction import document_of
from pbp.posts.roll_audiences import open_rolls, rolls_read_by


def solve(post: Post, call: str, character: str, member: str) -> None:
    """Within the caller's transaction: opens a clue to a player who has passed its roll."""
    known = rolls_read_by(post, document_of(post.latest_id), member)
    for revision in db.session.scalars(select(Revision).where(Revision.post_id == post.id)):
        revision.document = document_of(revision.id).solved(call, character, member).to_json()
    open_rolls(post, rolls_read_by(post, document_of(post.latest_id), member) - known, only([member]))
