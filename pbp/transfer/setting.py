"""What is derived from an imported post, from its documents and rolls alone, by the code that posting uses."""

import logging
from types import SimpleNamespace
from typing import Any, cast

from pbp import markup
from pbp.actions import indexing
from pbp.errors import Refusal
from pbp.models import Post, Roll
from pbp.models.base import Json
from pbp.reading import body
from pbp.transfer.meanings import MALFORMED
from pbp.transfer.plan import Plan

_BLANK: dict[str, Any] = {
    column.name: column.default.arg if column.default is not None and column.default.is_scalar else None
    for column in Post.__table__.c
}

log = logging.getLogger(__name__)


def common_view(plan: Plan, row: Json) -> Json:
    """The row, with every column filled in."""
    post = _post(row)
    try:
        body.store_common_view(post, _document(plan, post.approved_id or post.latest_id), _rolls(plan, post))
    except MALFORMED as error:
        log.warning("Post %s of an import cannot be rendered", post.id, exc_info=error)
        raise Refusal(f"Post {post.id} is malformed, and cannot be shown.") from None
    return vars(post)


def search_entry(plan: Plan, row: Json) -> Json:
    """Once the revisions are in the database."""
    post = _post(row)
    return indexing.entry(post, _document(plan, post.latest_id), _rolls(plan, post))


def _post(row: Json) -> Post:
    # Only its columns are read, and a mapped object takes ten times as long to make.
    return cast(Post, SimpleNamespace(**_BLANK | row))


def _document(plan: Plan, revision_id: str) -> markup.Document:
    return markup.Document.from_json(plan.row("revisions", plan.revisions[revision_id])["document"])


def _rolls(plan: Plan, post: Post) -> list[Roll]:
    rolls = [Roll(**plan.row("rolls", number)) for number in plan.rolls.get(post.id, ())]
    return sorted(rolls, key=lambda roll: roll.seq)
