"""The search index, and the counts of posts from which unread numbers are added up."""

from datetime import datetime

from sqlalchemy import Integer, Text, column, table
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, PostId, Serial


class SearchEntry(Base):
    """What a post can be found by. Ids follow the order of posting, so the index yields the newest first."""

    __tablename__ = "search_entries"

    id: Mapped[Serial]
    post_id: Mapped[PostId] = mapped_column(unique=True)
    campaign_id: Mapped[str]
    posted_at: Mapped[datetime]
    terms: Mapped[str] = mapped_column(Text().with_variant(TSVECTOR, "postgresql"))


# The database keeps the next two by itself, with triggers, so they have no models and are never copied.

# SQLite's full-text index of the entries.
SEARCH_INDEX = table("search_index", column("rowid", Integer), column("search_index", Text))

# How many posts each author wrote for each audience, in a scene's blocks of `span` positions.
POST_COUNTS = table(
    "tallies",
    column("scene_id", Text),
    column("span", Integer),
    column("block", Integer),
    column("member_id", Text),
    column("audience", Text),
    column("posts", Integer),
)
# The two sizes of block.
BLOCK_SIZES = (256, 8192)
