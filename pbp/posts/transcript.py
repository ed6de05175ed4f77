"""A scene in posting order, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from sqlalchemy import Select, bindparam, exists

from pbp.access import ROLL_VISIBLE, Reader
from pbp.campaigns.roster import Roster
from pbp.campaigns.unread import Split, split
from pbp.models import Post, ReadMark, Roll, Scene, db
from pbp.posts.queries import PostView, load_posts, select_posts

PAGE = 50
# How many posts that were read already stand above the first unread one.
CONTEXT = 3
END = 2**31 - 1
AT_END = Split(END, 0)
FILTERS = {
    "all": (),
    "story": (~Post.ooc,),
    "rolls": (exists().where(Roll.post_id == Post.id, ROLL_VISIBLE),),
}

BATCH = 100

_NEXT = (
    select_posts(bindparam("scene"))
    .where(Post.scene_id == bindparam("scene"), Post.position > bindparam("after"))
    .order_by(Post.position)
    .limit(BATCH)
)


@dataclass
class TranscriptPage:
    posts: list[PostView]
    earlier: bool
    later: bool
    # It begins where the reader left off, and not at the latest posts.
    resumed: bool = False
    # The point that it was asked for by, from which the unread posts before it can be worked out.
    anchor: Split = AT_END


@dataclass(slots=True)
class PostGroup:
    """A post in the main line, with the added rolls and the table talk that answer it."""

    post: PostView
    added: list[PostView] = field(default_factory=list)
    talk: list[PostView] = field(default_factory=list)


@cache
def in_scene(show: str) -> Select[*tuple[Any, ...]]:
    return select_posts(bindparam("scene")).where(Post.scene_id == bindparam("scene"), *FILTERS[show])


@cache
def _stretch(show: str, backwards: bool) -> Select[*tuple[Any, ...]]:
    beyond = Post.position < bindparam("start") if backwards else Post.position > bindparam("start")
    order = Post.position.desc() if backwards else Post.position
    return in_scene(show).where(beyond).order_by(order).limit(bindparam("limit"))


def _posts(
    reader: Reader, scene: Scene, show: str, whole: bool, roster: Roster | None, start: int, count: int, backwards: bool
) -> tuple[list[PostView], bool]:
    """The posts next to a position, oldest first, and whether there are more beyond them."""
    found = load_posts(
        reader, _stretch(show, backwards), whole, scene=scene.id, limit=count + 1, start=start, roster=roster
    )
    return found[:count][:: -1 if backwards else 1], len(found) > count


def page(
    reader: Reader,
    scene: Scene,
    *,
    before: str | None = None,
    after: str | None = None,
    at: str | None = None,
    show: str = "all",
    limit: int = PAGE,
    whole: bool = False,
    roster: Roster | None = None,
) -> TranscriptPage:
    """The posts before, after or around a post. With none named, the latest."""
    stretch = partial(_posts, reader, scene, show, whole, roster)
    if at:
        middle = split(reader, scene.id, at)
        above, earlier = stretch(middle.position + 1, limit // 2, backwards=True)
        below, later = stretch(middle.position, limit - len(above), backwards=False)
        return TranscriptPage(above + below, earlier, later, anchor=middle)
    end = split(reader, scene.id, before) if before else AT_END
    if after is None:
        posts, earlier = stretch(min(end.position + 1, END), limit, backwards=True)
        return TranscriptPage(posts, earlier, bool(before), anchor=end)
    # With an empty `after`, from the very beginning.
    start = split(reader, scene.id, after, after=True) if after else None
    posts, later = stretch(start.position if start else 0, limit, backwards=False)
    posts = [post for post in posts if post.position <= end.position]
    return TranscriptPage(posts, bool(after), later or bool(before), anchor=start or AT_END)


def page_from(reader: Reader, scene: Scene, position: int, roster: Roster) -> TranscriptPage:
    """The posts from a position on, under a few of those before it."""
    stretch = partial(_posts, reader, scene, "all", False, roster)
    below, later = stretch(position - 1, PAGE, backwards=False)
    above, earlier = stretch(position, CONTEXT, backwards=True)
    return TranscriptPage(above + below, earlier, later, resumed=True)


def grouped(scene: Scene, posts: list[PostView]) -> list[PostGroup]:
    """A reply folds only under a post on the same page. Otherwise it keeps its place, so that none goes unread."""
    groups: list[PostGroup] = []
    homes: dict[str | None, PostGroup] = {}
    for post in posts:
        home = homes.get(post.reply_to)
        if home and post.attached:
            home.added.append(post)
        elif home and post.ooc and not scene.ooc:
            home.talk.append(post)
        else:
            home = PostGroup(post)
            groups.append(home)
        homes[post.id] = home
    return groups


def unread(reader: Reader, scene: Scene, limit: int) -> list[PostView]:
    mark = db.session.get(ReadMark, (scene.id, reader.member.id))
    return load_posts(
        reader, _stretch("all", False), True, scene=scene.id, limit=limit, start=mark.position if mark else 0
    )


def all_posts(reader: Reader, scene_id: str, with_text: bool = False) -> Iterator[PostView]:
    after = -1
    while views := load_posts(reader, _NEXT, with_text, scene=scene_id, after=after):
        yield from views
        after = views[-1].position
