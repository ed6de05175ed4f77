"""Loading posts as one reader may see them. Every page, update and API answer that shows a post gets it here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, cast

from sqlalchemy import Boolean, Select, SQLColumnExpression, and_, bindparam, case, func, or_, select
from sqlalchemy.orm import aliased

from pbp import markup
from pbp.access import Reader, in_audience, visible
from pbp.campaigns.roster import Roster
from pbp.cards.views import CallCard, cards
from pbp.db.session import AnyRow, fetch
from pbp.errors import Missing
from pbp.models import Character, Member, Post, Revision, Roll
from pbp.posts import rendering
from pbp.posts.labels import Labeller
from pbp.posts.reactions import ReactionGroup, group_reactions
from pbp.posts.redaction import NOTHING, PostRolls, redact_for, rolls_of_posts

_LOAD_COLUMNS = 8


@dataclass(slots=True)
class PostView:
    id: str
    scene_id: str
    position: int
    member_id: str
    author: str
    author_role: str
    character_id: str | None
    portrait_id: str | None
    # The character is not its author's: a GM played it, or it has changed hands.
    stand_in: bool
    speaker: str
    narration: bool
    attached: bool
    ooc: bool
    created_at: datetime
    withdrawn: bool
    erased: bool
    hidden_reason: str | None
    struck: bool
    locked: bool
    pinned: bool
    review: str | None
    review_note: str | None
    edited: bool
    gm_edited: bool
    reply_to: str | None
    parent_speaker: str | None
    parent_excerpt: str | None
    has_cards: bool
    html: str
    # Filled in only for a view that was rendered on demand, or asked for `whole`.
    text: str = ""
    # Who can read it, when that is not the whole scene.
    to: str = ""
    rolls: list[Roll] = field(default_factory=list)
    calls: Sequence[CallCard] = ()
    reactions: Sequence[ReactionGroup] = ()
    # For a hit of a search.
    snippet: str = ""
    # The values of the fields above, when the database gave all of them.
    row: tuple[Any, ...] | None = None

    @property
    def state(self) -> str:
        if self.erased or self.withdrawn:
            return "erased" if self.erased else "withdrawn"
        return "hidden" if self.hidden_reason is not None else self.review or "published"

    @property
    def unusual(self) -> bool:
        marked = self.edited or self.struck or self.pinned or self.locked or self.to or self.calls
        return bool(marked or self.review or self.withdrawn or self.erased or self.hidden_reason)

    @property
    def note(self) -> str | None:
        return self.hidden_reason or self.review_note or None

    @property
    def flags(self) -> list[str]:
        return [flag for flag in ("ooc", "attached", "edited", "struck", "locked", "pinned") if getattr(self, flag)]


def select_posts(scene_id: SQLColumnExpression[Any] | None = None) -> Select[*tuple[Any, ...]]:
    """The posts that the reader can see, with the columns that `load` needs."""
    parent = aliased(Post)
    knows = or_(bindparam("gm", type_=Boolean), Post.member_id == bindparam("member"))
    on_demand = or_(bindparam("whole", type_=Boolean), in_audience(Post.insiders))
    # Not EXISTS, which PostgreSQL may answer by hashing every roll on the server.
    any_roll = select(func.count()).where(Roll.post_id == Post.id)
    revision_id = case((on_demand, case((knows, Post.latest_id), else_=Post.approved_id)))
    return (
        select(
            Post.id,
            Post.scene_id,
            Post.position,
            Post.member_id,
            Member.name,
            Member.role,
            Post.character_id,
            Character.portrait_id,
            Character.member_id != Post.member_id,
            Post.speaker,
            Post.narration,
            Post.attached,
            Post.ooc,
            Post.created_at,
            Post.withdrawn,
            Post.erased,
            Post.hidden_reason,
            Post.struck,
            Post.locked,
            Post.pinned_at.is_not(None),
            case((knows, Post.review)),
            case((knows, Post.review_note)),
            in_audience(Post.edited_for),
            in_audience(Post.gm_edited_for),
            parent.id,
            parent.speaker,
            parent.excerpt,
            Post.has_cards,
            Post.html,
            # The columns above are a `PostView`'s fields, and these are for `load`.
            Post.reactions,
            Revision.document,
            in_audience(Post.insiders).label("is_insider"),
            case((on_demand, any_roll.scalar_subquery())).label("roll_count"),
            Post.audience_limit.label("audience_limit"),
            Post.addressees,
            Post.limit_label.label("limit_label"),
            Post.early_readers,
        )
        .join(Member, Member.id == Post.member_id)
        .outerjoin(Character, Character.id == Post.character_id)
        .outerjoin(parent, and_(parent.id == Post.reply_to, visible(parent)))
        .outerjoin(Revision, Revision.id == revision_id)
        .where(visible(Post, scene_id))
    )


def load_posts(
    reader: Reader,
    statement: Select[*tuple[Any, ...]],
    whole: bool = False,
    roster: Roster | None = None,
    **values: Any,
) -> list[PostView]:
    """Runs a statement that was built on `select_posts`. With `whole`, each view has its text and rolls too."""
    rows = fetch(statement, reader.bound(whole=whole, **values))
    views, private, rolled = [], [], []
    for row in rows:
        shown = row[:-_LOAD_COLUMNS]
        reactions, document = row[-_LOAD_COLUMNS : -_LOAD_COLUMNS + 2]
        view = PostView(*shown)
        view.row = None if reactions or document else shown
        views.append(view)
        if reactions and view.state not in ("withdrawn", "erased", "hidden"):
            view.reactions = group_reactions(reader, reactions)
        if document:
            private.append((view, row))
            if row.roll_count:
                rolled.append(view.id)
    if private:
        _render_on_demand(reader, private, rolls_of_posts(reader, rolled), roster or Roster(reader.campaign.id))
    return views


def _render_on_demand(
    reader: Reader, posts: list[tuple[PostView, AnyRow]], dice: Mapping[str, PostRolls], roster: Roster
) -> None:
    redacted_posts = []
    for view, row in posts:
        document = markup.Document.from_json(row.document)
        labeller = Labeller.for_post(roster, cast(Post, row))
        view.to = labeller.whole(document)
        if view.to and view.erased:
            # Its readers may each have known a different secret, and not know of each other.
            view.to = "Private"
        wordless = view.withdrawn or (view.hidden_reason is not None and not reader.is_gm)
        redacted = redact_for(reader, NOTHING if wordless else document, dice[view.id])
        redacted.document = labeller.passages(redacted.document)
        redacted_posts.append(redacted)
    cited = rendering.cited_rolls(reader, set().union(*map(rendering.citations, redacted_posts)))
    for (view, row), redacted in zip(posts, redacted_posts, strict=True):
        view.text, view.rolls = redacted.document.source, redacted.rolls
        if row.is_insider:
            view.html = rendering.render(redacted, view.speaker, cited)
    if asking := {
        view.id: redacted for (view, *_), redacted in zip(posts, redacted_posts, strict=True) if view.has_cards
    }:
        found = cards(reader, asking, {view.id for view, _ in posts if view.struck})
        for view, *_ in posts:
            view.calls = found[view.id]


_ONE = select_posts().where(Post.id == bindparam("id"))
_SOME = select_posts().where(Post.id.in_(bindparam("ids", expanding=True))).order_by(Post.position)


def load_post(reader: Reader, post_id: str, whole: bool = False) -> PostView:
    for view in load_posts(reader, _ONE, whole, id=post_id):
        return view
    raise Missing


def load_posts_by_id(reader: Reader, post_ids: list[str], whole: bool = False) -> dict[str, PostView]:
    return {view.id: view for view in load_posts(reader, _SOME, whole, ids=post_ids)} if post_ids else {}
