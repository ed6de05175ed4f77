"""A post as a page shows it."""

from functools import lru_cache
from typing import Any

from flask import get_template_attribute
from markupsafe import Markup

from pbp.posts.queries import PostView

LONGEST_KEPT = 5000


def article(post: PostView) -> Markup:
    return _remembered(post.row) if post.row and len(post.html) <= LONGEST_KEPT else _rendered(post)


def _rendered(post: PostView) -> Markup:
    html: Markup = get_template_attribute("posts/post.html", "article")(post)
    return html


@lru_cache(maxsize=2000)
def _remembered(row: tuple[Any, ...]) -> Markup:
    """Keyed by all that the reader has just been given from the database, so it can be neither stale nor another's."""
    return _rendered(PostView(*row))
