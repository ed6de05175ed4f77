"""Writes a plan into a hidden campaign, a short batch at a time, and publishes it last."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Table, bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from pbp import markup, proof, text
from pbp.access import Reader
from pbp.actions import indexing, keys, places, transfers
from pbp.actions.base import off_loop, record, tick
from pbp.database import add, fetch
from pbp.errors import Conflict, Problem, Refusal
from pbp.models import Base, Campaign, Member, Post, Revision, Roll, Scene, SearchEntry, User, db
from pbp.models.audience import EVERYONE
from pbp.models.base import Json
from pbp.models.campaigns import Transfer
from pbp.reading import body
from pbp.rules import SYSTEMS
from pbp.transfer import tables
from pbp.transfer.meanings import MALFORMED
from pbp.transfer.pace import Progress, batches, paced
from pbp.transfer.plan import BATCH_ROWS, Plan
from pbp.transfer.survey import already_here, ensure_new

FAULT = "The server hit a fault of its own, and its log says more. Nothing was kept."
# Until the post is rendered. Nobody can reach it before then.
UNRENDERED = {"audience": EVERYONE, "html": "", "excerpt": "", "ooc": False}

_POSTS = (
    select(Post, Revision.document)
    .join(Revision, Revision.id == Post.latest_id)
    .where(Post.id.in_(bindparam("ids", expanding=True)))
)
_ROLLS = select(Roll).where(Roll.post_id.in_(bindparam("ids", expanding=True))).order_by(Roll.seq)
_AMEND = update(Post).where(Post.id == bindparam("post"))

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choices:
    """What the GM may set for a chat. An archive says all of this itself."""

    name: str | None = None
    rules: str | None = None
    # Scenes to make private, by id.
    private: Collection[str] = ()

    def checked(self, summary: Json) -> "Choices":
        if self.rules not in (None, *SYSTEMS):
            raise Refusal(f"The rules must be one of {', '.join(SYSTEMS)}.", field="rules")
        if summary["source"] == "pbp" and (self.rules or self.private):
            raise Refusal("An archive keeps its own rules and its own private scenes.")
        if not set(self.private) <= {scene["id"] for scene in summary["scenes"]}:
            raise Refusal("One of the scenes to make private is not in this import.", field="private")
        name = None if self.name is None else text.line(self.name, "name", 100, "Give the campaign a name.")
        return Choices(name, self.rules, list(self.private))


def load(plan: Plan, choices: Choices, user_id: str, transfer_id: str, progress: Progress) -> None:
    """All or nothing: whatever goes wrong, the campaign is removed again."""
    try:
        _Loader(plan, transfer_id, progress).run(choices, user_id)
    except BaseException as error:
        db.session.rollback()
        transfers.fail(transfer_id, error.message if isinstance(error, Problem) else FAULT)
        transfers.clear(transfer_id)
        raise


class _Loader:
    def __init__(self, plan: Plan, transfer_id: str, progress: Progress) -> None:
        self.plan, self.transfer_id, self.progress = plan, transfer_id, progress
        self.campaign_id: str = plan.campaign["id"]
        self.done = 0

    def run(self, choices: Choices, user_id: str) -> None:
        self._begin(choices, user_id)
        for scene in self.plan.scenes:
            private = scene["private"] or scene["id"] in choices.private
            for member in self.plan.seats.get(scene["id"], ()) if private else ():
                self.plan.add("seats", {"scene_id": scene["id"], "member_id": member, "since": 0})
        written = [table for table in Base.metadata.sorted_tables if table.name in (*tables.EXPORTED, "entries")]
        written.remove(Base.metadata.tables["campaigns"])
        # Rendering a post takes about as long as writing three rows.
        self.total = sum(self.plan.counts[table.name] for table in written) + 3 * self.plan.counts["posts"]
        try:
            for table in written:
                self._insert(table)
        except IntegrityError:
            raise Conflict("This archive has rows with the same ids as another campaign’s on this server.") from None
        self._render()
        self._publish(choices, user_id)

    def _begin(self, choices: Choices, user_id: str) -> None:
        ensure_new(self.campaign_id)
        # An attempt of this person's that crashed a moment ago need not be waited out.
        abandoned = (Transfer.user_id == user_id) | (Transfer.state == "failed")
        transfers.sweep(Transfer.unfinished == self.campaign_id, abandoned)
        transfers.sweep()
        row = self.plan.campaign | {name: value for name in ("name", "rules") if (value := getattr(choices, name))}
        try:
            with transfers.working(self.transfer_id, unfinished=self.campaign_id):
                # Archived for now, so that no deadline fires in it.
                db.session.connection().execute(insert(Campaign), row | {"archived": True})
        except IntegrityError:
            raise already_here(self.campaign_id) from None

    @contextmanager
    def _batch(self, step: str, weight: int) -> Iterator[None]:
        with transfers.working(self.transfer_id):
            yield
        self.done += weight
        self.progress(step, self.done / self.total)
        transfers.breathe()

    def _insert(self, table: Table) -> None:
        step, late = f"Writing the {table.name.replace('_', ' ')}", []
        seen: set[str] = set()
        for rows in self.plan.batches(table.name):
            if table.name == "posts":
                seen.update(row["id"] for row in rows)
                for row in rows:
                    row.update(UNRENDERED)
                    if row["reply_to"] and row["reply_to"] not in seen:
                        # A post that was moved comes after its replies.
                        late.append({"post": row["id"], "reply_to": row["reply_to"]})
                        row["reply_to"] = None
            with self._batch(step, len(rows)):
                db.session.connection().execute(insert(table), rows)
        for rows in batches(late, BATCH_ROWS):
            with self._batch(step, 0):
                db.session.connection().execute(_AMEND, rows)

    def _render(self) -> None:
        # Search gives its newest entries first, so they are made in order of time.
        for ids in batches((post_id for _, _, post_id in sorted(self.plan.posts)), 200):
            views, entries = zip(*paced(_rendered(ids)), strict=True)
            db.session.expunge_all()
            with self._batch("Setting the posts", 3 * len(ids)):
                db.session.connection().execute(_AMEND, views)
                db.session.connection().execute(insert(SearchEntry), entries)

    def _publish(self, choices: Choices, user_id: str) -> None:
        private_key, summary = off_loop(proof.new_key), self.plan.summary(choices.name, choices.private)
        with transfers.working(self.transfer_id, state="done", unfinished=None, percent=100, summary=summary):
            campaign, user = db.session.get_one(Campaign, self.campaign_id), db.session.get(User, user_id)
            if user is None or user.suspended:
                raise Conflict("The account that was importing this is gone or suspended.")
            tick(campaign)
            campaign.archived = self.plan.campaign.get("archived", False)
            db.session.execute(update(Scene).where(Scene.id.in_(choices.private)).values(private=True))
            keys.hand_over(campaign.id, private_key, self.plan.checkpoint)
            gm = add(Member(campaign_id=campaign.id, user_id=user.id, name=user.name, role="gm", is_owner=True))
            places.mark_history_read(gm)
            origin = "an archive" if self.plan.source == "pbp" else self.plan.source
            record(Reader(gm, campaign), f"imported the campaign from {origin}")


def _rendered(ids: Sequence[str]) -> Iterator[tuple[Json, Json]]:
    """Each post's common view and its entry for search, from its documents and rolls alone."""
    posts = {post.id: (post, stored) for post, stored in db.session.execute(_POSTS, {"ids": ids})}
    rolls = defaultdict(list)
    for roll in db.session.scalars(_ROLLS, {"ids": ids}):
        rolls[roll.post_id].append(roll)
    for post, stored in map(posts.__getitem__, ids):
        latest = shown = markup.Document.from_json(stored)
        if post.approved_id not in (None, post.latest_id):
            shown = markup.Document.from_json(fetch(select(Revision.document).filter_by(id=post.approved_id))[0][0])
        try:
            body.store_common_view(post, shown, rolls[post.id])
            entry = indexing.entry(post, latest, rolls[post.id])
        except MALFORMED as error:
            log.warning("Post %s of an import cannot be rendered", post.id, exc_info=error)
            raise Refusal(f"Post {post.id} is malformed, and cannot be shown.") from None
        yield {"post": post.id} | {name: getattr(post, name) for name in tables.EXPORTED["posts"]}, entry
