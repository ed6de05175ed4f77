"""Every post of a scene that a reader can see, for a file that holds them all."""

from collections.abc import Iterator

from sqlalchemy import bindparam

from pbp.access import Reader
from pbp.models import Post
from pbp.reading.posts import PostView, load, select_posts

BATCH = 100

_NEXT = (
    select_posts(bindparam("scene"))
    .where(Post.scene_id == bindparam("scene"), Post.position > bindparam("after"))
    .order_by(Post.position)
    .limit(BATCH)
)


def posts(reader: Reader, scene_id: str, with_text: bool = False) -> Iterator[PostView]:
    after = -1
    while views := load(reader, _NEXT, with_text, scene=scene_id, after=after):
        yield from views
        after = views[-1].position
