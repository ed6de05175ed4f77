"""A scene in posting order, a page at a time."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sqlalchemy import Select, bindparam, exists

from pbp import access
from pbp.access import ROLL_VISIBLE, Reader
from pbp.models import Post, ReadMark, Roll, Scene, db
from pbp.reading.posts import PostView, load, select_posts

PAGE = 50
# How many posts that were read already stand above the first unread one.
CONTEXT = 3
END = 2**31 - 1
FILTERS = {
    "all": (),
    "story": (~Post.ooc,),
    "rolls": (exists().where(Roll.post_id == Post.id, ROLL_VISIBLE),),
}


@dataclass
class Page:
    posts: list[PostView]
    earlier: bool
    later: bool
    # It begins where the reader left off, and not at the latest posts.
    resumed: bool = False


@dataclass(slots=True)
class Group:
    """A post in the main line, with the added rolls and the table talk that answer it."""

    post: PostView
    added: list[PostView] = field(default_factory=list)
    talk: list[PostView] = field(default_factory=list)


@cache
def in_scene(show: str) -> Select[*tuple[Any, ...]]:
    return select_posts(bindparam("scene")).where(Post.scene_id == bindparam("scene"), *FILTERS[show])


@cache
def _stretch(show: str, backwards: bool) -> Select[*tuple[Any, ...]]:
    beyond = Post.position < bindparam("from") if backwards else Post.position > bindparam("from")
    order = Post.position.desc() if backwards else Post.position
    return in_scene(show).where(beyond).order_by(order).limit(bindparam("limit"))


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
    read_to: int | None = None,
) -> Page:
    """With no cursor, the latest posts; or, if what follows `read_to` begins before those, the posts from there."""

    def position(post_id: str) -> int:
        return access.position_in(reader, scene, post_id)

    def stretch(start: int, count: int, backwards: bool) -> tuple[list[PostView], bool]:
        found = load(reader, _stretch(show, backwards), whole, scene=scene.id, limit=count + 1, **{"from": start})
        return found[:count][:: -1 if backwards else 1], len(found) > count

    if at:
        middle = position(at)
        above, earlier = stretch(middle, limit // 2, backwards=True)
        below, later = stretch(middle - 1, limit - len(above), backwards=False)
        return Page(above + below, earlier, later)
    end = position(before) if before else END
    if after is not None:
        # With an empty `after`, from the very beginning.
        posts, later = stretch(position(after) if after else 0, limit, backwards=False)
        return Page([post for post in posts if post.position < end], bool(after), later or bool(before))
    posts, earlier = stretch(end, limit, backwards=True)
    if read_to is not None and earlier and not before and read_to < posts[0].position:
        below, later = stretch(read_to, limit, backwards=False)
        above, earlier = stretch(read_to + 1, CONTEXT, backwards=True)
        return Page(above + below, earlier, later, resumed=True)
    return Page(posts, earlier, bool(before))


def grouped(scene: Scene, posts: list[PostView]) -> list[Group]:
    """A reply folds only under a post on the same page. Otherwise it keeps its place, so that none goes unread."""
    groups: list[Group] = []
    homes: dict[str | None, Group] = {}
    for post in posts:
        home = homes.get(post.reply_to)
        if home and post.attached:
            home.added.append(post)
        elif home and post.ooc and not scene.ooc:
            home.talk.append(post)
        else:
            home = Group(post)
            groups.append(home)
        homes[post.id] = home
    return groups


def unread(reader: Reader, scene: Scene, limit: int) -> list[PostView]:
    mark = db.session.get(ReadMark, (scene.id, reader.member.id))
    return load(
        reader, _stretch("all", False), True, scene=scene.id, limit=limit, **{"from": mark.position if mark else 0}
    )
