"""Where a reader's place lies on a page of a scene."""

from dataclasses import dataclass
from typing import Any

from pbp.access import Reader
from pbp.campaigns import unread
from pbp.campaigns.queries import SceneSummary
from pbp.campaigns.roster import Roster
from pbp.models import Scene
from pbp.posts import transcript
from pbp.posts.queries import PostView
from pbp.posts.transcript import PostGroup, TranscriptPage


@dataclass
class Unread:
    """What is unread on a page, and before it."""

    # How many of its posts, from the first, lie behind the reader's place.
    read: int
    ids: set[str]
    # The posts that a divider stands above, oldest first.
    dividers: list[str]
    # How many are unread before its first post, and before the post that it was opened at.
    earlier: int
    skipped: int


def _unread(reader: Reader, line: SceneSummary, page: TranscriptPage) -> list[PostView]:
    place = line.read_to or 0
    return [post for post in page.posts if post.position > place and post.member_id != reader.member.id]


def resume(reader: Reader, scene: Scene, line: SceneSummary, roster: Roster) -> TranscriptPage:
    """The latest posts, or those from the first unread one if that is further back or the reader has read none."""
    latest = transcript.page(reader, scene, roster=roster)
    if line.read_to is not None and len(_unread(reader, line, latest)) >= line.unread:
        return latest
    first = unread.first(reader, scene.id)
    return transcript.page_from(reader, scene, first.position, roster) if first else latest


def on_page(reader: Reader, line: SceneSummary, page: TranscriptPage, groups: list[PostGroup]) -> Unread:
    posts = _unread(reader, line, page)
    read = sum(post.position <= (line.read_to or 0) for post in page.posts)
    before_anchor = max(line.unread - page.anchor.unread_after, 0)
    earlier = 0
    if page.earlier and not page.resumed and not read:
        earlier = max(before_anchor - sum(post.position <= page.anchor.position for post in posts), 0)
    is_at_post = bool(page.posts) and page.posts[0].position <= page.anchor.position < page.posts[-1].position
    # To somebody who has read nothing yet, "since you last read" would say nothing.
    dividers = [] if earlier or line.read_to is None else _dividers(groups, posts)
    return Unread(read, {post.id for post in posts}, dividers, earlier, before_anchor if is_at_post else earlier)


def _dividers(groups: list[PostGroup], posts: list[PostView]) -> list[str]:
    """The first unread post of the main line, and the first of each list of replies above that."""
    ids = {post.id for post in posts}
    found: set[str] = set()
    for group in groups:
        if group.post.id in ids:
            found.add(group.post.id)
            break
        for replies in (group.added, group.talk):
            found.update([post.id for post in replies if post.id in ids][:1])
    return [post.id for post in posts if post.id in found]


def report(reader: Reader, scene_id: str, top: str) -> dict[str, Any]:
    """Tells an open page the first unread post, and how many are unread before its `top` post."""
    first = unread.first(reader, scene_id)
    if first is None:
        return {"first": None, "earlier": 0}
    page_start = unread.split(reader, scene_id, top)
    earlier = unread.count(reader, scene_id) - page_start.unread_after if first.position <= page_start.position else 0
    return {"first": first.id, "earlier": earlier}
