"""Finds the rows that name one member and has them name another, in every table of a campaign but the ledger."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    SQLColumnExpression,
    Table,
    Text,
    and_,
    cast,
    delete,
    exists,
    false,
    or_,
    select,
    update,
)
from sqlalchemy.orm import aliased

from pbp.db.campaign_tables import audience_columns, campaign_tables
from pbp.db.session import AnyRow, fetch
from pbp.models import Base, Post, Revision, Roll, Seat, db
from pbp.models.audience import EVERYONE, Audience, named, only
from pbp.models.base import Json
from pbp.posts import search_index

# Gives a stored value with one member's id replaced by another's.
Rewriter = Callable[[Any, str, str], Any]

_MEMBER_ID = Base.metadata.tables["members"].c.id


@dataclass(frozen=True)
class MemberReferences:
    """One table's references to the member `old`, which are to become `new`."""

    table: Table
    # Picks the campaign's rows.
    within: ColumnElement[bool]
    old: str
    new: str

    def among(self, condition: ColumnElement[bool]) -> "MemberReferences":
        """Only the references in rows that meet a condition."""
        return MemberReferences(self.table, and_(self.within, condition), self.old, self.new)

    def find(self) -> Sequence[AnyRow]:
        """The primary keys of the rows that name the old member. Takes no lock."""
        return fetch(select(*self.table.primary_key).where(self.within, self._names_old_member()))

    def replace(self, keys: Sequence[AnyRow]) -> None:
        """Has the rows with these keys name the new member, in the caller's transaction."""
        # Column by column, because SQLite uses no index for a list of pairs. Any extra rows are due for this too.
        chosen = and_(*(column.in_({key._mapping[column] for key in keys}) for column in self.table.primary_key))
        reindexed = self._indexed_by_reader(chosen)
        self._settle_clashes(chosen)
        for column, rewriter in self._rewriters().items():
            self._rewrite(column, rewriter, chosen)
        for column in self._foreign_keys():
            self._repoint(column, chosen)
        db.session.expire_all()
        for post_id in reindexed:
            search_index.refresh(db.session.get_one(Post, post_id))

    def _foreign_keys(self) -> list[Column[str]]:
        return [column for column in self.table.c if column.references(_MEMBER_ID)]

    def _rewriters(self) -> dict[Column[Any], Rewriter]:
        """The columns that name members with no foreign key, each with how to rewrite it."""
        by_name = _REWRITERS | dict.fromkeys(audience_columns(self.table), _audience)
        return {column: by_name[column.name] for column in self.table.c if column.name in by_name}

    def _names_old_member(self) -> ColumnElement[bool]:
        keyed = [column == self.old for column in self._foreign_keys()]
        embedded = [cast(column, Text).contains(self.old) for column in self._rewriters()]
        return or_(false(), *keyed, *embedded)

    def _is_old(self, column: SQLColumnExpression[str]) -> ColumnElement[bool]:
        """Whether a column names the old member, put so that SQLite reads the chosen rows and not all of theirs."""
        return column.concat("") == self.old

    def _indexed_by_reader(self, chosen: ColumnElement[bool]) -> set[str]:
        """The posts behind these rows with words that the search index files under the old member."""
        if self.table is Post.__table__:
            posts = select(Post.id).where(Post.approved_id.is_distinct_from(Post.latest_id))
        elif self.table is Revision.__table__:
            posts = select(Revision.post_id).where(cast(Revision.document, Text).contains(self.old))
        elif self.table is Roll.__table__:
            posts = select(Roll.post_id).where(Roll.audience != EVERYONE)
        else:
            return set()
        return set(db.session.scalars(posts.where(chosen)))

    def _settle_clashes(self, chosen: ColumnElement[bool]) -> None:
        """Deals with what both members have and one member can have only once."""
        connection = db.session.connection()
        if self.table is Seat.__table__:
            for seat in fetch(select(Seat.scene_id, Seat.since).where(chosen, Seat.member_id == self.old)):
                later = (
                    update(Seat).filter_by(scene_id=seat.scene_id, member_id=self.new).where(Seat.since > seat.since)
                )
                connection.execute(later.values(since=seat.since))
        elif self.table is Revision.__table__:
            other = aliased(Revision)
            nonce_taken = exists().where(other.member_id == self.new, other.nonce == Revision.nonce)
            clashing = update(Revision).where(chosen, self._is_old(Revision.member_id), nonce_taken)
            connection.execute(clashing.values(nonce=Revision.id))

    def _rewrite(self, column: Column[Any], rewriter: Rewriter, chosen: ColumnElement[bool]) -> None:
        naming = select(*self.table.primary_key, column).where(chosen, cast(column, Text).contains(self.old))
        for row in fetch(naming):
            this_row = [key == row._mapping[key] for key in self.table.primary_key]
            value = rewriter(row._mapping[column], self.old, self.new)
            db.session.connection().execute(update(self.table).where(*this_row).values({column: value}))

    def _repoint(self, column: Column[str], chosen: ColumnElement[bool]) -> None:
        connection = db.session.connection()
        if column.primary_key:
            # Where the new member has such a row already, theirs stands.
            other = self.table.alias()
            same_key = [other.c[key.name] == key for key in self.table.primary_key if key is not column]
            has_own = exists().where(other.c[column.name] == self.new, *same_key)
            connection.execute(delete(self.table).where(chosen, column == self.old, has_own))
        connection.execute(update(self.table).where(chosen, self._is_old(column)).values({column: self.new}))


def references_by_table(campaign_id: str, old: str, new: str) -> list[MemberReferences]:
    """A campaign's references to a member, with each table before those that it refers to.

    So a post passes after its words and rolls, and is whole when the new member first gets it.
    """
    # `changes` only wakes open pages, and a placeholder has none.
    tables = [(table, condition) for table, condition in campaign_tables(campaign_id) if table.name != "changes"]
    return [MemberReferences(table, condition, old, new) for table, condition in reversed(tables)]


def _audience(audience: Audience, old: str, new: str) -> Audience:
    return only(_replaced(named(audience), old, new)) if old in audience else audience


def _document(stored: Any, old: str, new: str) -> Any:
    if isinstance(stored, list):
        return [_document(each, old, new) for each in stored]
    if not isinstance(stored, dict):
        return stored
    rewritten = {key: _document(value, old, new) for key, value in stored.items()}
    if stored.get("audience"):
        rewritten["audience"] = sorted(_replaced(stored["audience"], old, new))
    if stored.get("former"):
        # The new member may be a present reader in their own right.
        present = _replaced(set(stored["audience"]) - set(stored["former"]), old, new)
        rewritten["former"] = sorted(_replaced(stored["former"], old, new) - present)
    return rewritten


def _reactions(stored: list[Json], old: str, new: str) -> list[Json]:
    # A reaction that both members made counts once.
    unique = {}
    for reaction in stored:
        member = reaction["member"].replace(old, new)
        audience = _audience(reaction["audience"], old, new)
        unique[reaction["name"], member] = reaction | {"member": member, "audience": audience}
    return list(unique.values())


def _replaced(members: Iterable[str], old: str, new: str) -> set[str]:
    return {new if member == old else member for member in members}


# By column name, in whichever table. Audiences are found by their type.
_REWRITERS: dict[str, Rewriter] = {"addressees": str.replace, "document": _document, "reactions": _reactions}
