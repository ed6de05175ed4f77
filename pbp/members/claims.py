"""Giving an imported place, with its posts, characters and secrets, to a real person."""

from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import Column, ColumnElement, Table, Text, cast, delete, exists, select, update

from pbp import access, live
from pbp.access import Reader
from pbp.accounts.queries import Visitor
from pbp.campaigns import placeholders, unlisted
from pbp.db.campaign_tables import AUDIENCES, campaign_tables
from pbp.effects import notices, preferences
from pbp.effects.log import record
from pbp.locking import moderating
from pbp.models import Invite, Member, Post, Presence, ReadMark, Revision, Roll, Scene, Seat, Wait, db, now
from pbp.models.audience import EVERYONE, Audience, named, only
from pbp.models.base import Json
from pbp.models.kinds import Role
from pbp.posts import search_index
from pbp.turns import deadlines
from pbp.turns.queries import GRACE


def give_placeholder(reader: Reader, placeholder_id: str, member_id: str) -> None:
    with moderating(reader):
        place, heir = (
            placeholders.find_placeholder(reader.campaign.id, placeholder_id),
            access.member_in(reader, member_id),
        )
        record(
            reader,
            f"handed the place of {place.name} to {heir.name}",
            audience=unlisted.placeholder_audience(place, heir),
        )
        _merge(reader, place, heir)


def claim_placeholder(reader: Reader, place: Member, visitor: Visitor) -> None:
    """Within the caller's transaction. Somebody who is new to the campaign reads as the place itself."""
    record(reader, f"took the place of {place.name}", audience=unlisted.placeholder_audience(place, reader.member))
    if reader.member is place:
        _close(place)
        place.user_id, place.name, place.left_at = visitor.id, visitor.name, None
    else:
        _merge(reader, place, reader.member)
    if reader.campaign.has_waits:
        deadlines.review(reader.campaign)


def _merge(reader: Reader, place: Member, heir: Member) -> None:
    """Whatever named the place names the heir, but for the ledger."""
    _close(place)
    place.successor_id = heir.id
    _inherit_settings(place, heir)
    db.session.flush()
    for seat in db.session.scalars(select(Seat).filter_by(member_id=place.id)).all():
        theirs = update(Seat).filter_by(scene_id=seat.scene_id, member_id=heir.id).where(Seat.since > seat.since)
        db.session.execute(theirs.values(since=seat.since))
    # Two people may have used one nonce, and one member may not.
    used = Revision.nonce.in_(select(Revision.nonce).filter_by(member_id=heir.id).correlate(None))
    db.session.execute(update(Revision).where(Revision.member_id == place.id, used).values(nonce=Revision.id))
    # The search index files secret words under those who can read them.
    hidden = (Roll.campaign_id == place.campaign_id, Roll.audience != EVERYONE)
    party = (Roll.member_id == place.id) | Roll.audience.contains(place.id)
    refiled = set(db.session.scalars(select(Roll.post_id).where(*hidden, party)))
    for table, within in campaign_tables(place.campaign_id):
        if table.name == "posts":
            unsettled = Post.approved_id.is_distinct_from(Post.latest_id)
            refiled.update(db.session.scalars(select(Post.id).where(within, Post.member_id == place.id, unsettled)))
        for column in table.c if table.name != "changes" else ():
            if column.references(Member.metadata.tables["members"].c.id):
                _repoint(table, column, within, place.id, heir.id)
            elif column.name in RENAMED:
                changed = _rename(table, column, within, place.id, heir.id)
                if table.name == "revisions":
                    refiled.update(db.session.get_one(Revision, *key).post_id for key in changed)
    db.session.expire_all()
    for post_id in refiled:
        search_index.refresh(db.session.get_one(Post, post_id))
    live.announce(reader, None, audience=only([heir.id]))


def _inherit_settings(place: Member, heir: Member) -> None:
    """A place's restraints go with it, and its standing orders unless the heir has their own."""
    if heir.role != Role.GM:
        heir.muted = heir.muted or place.muted
        heir.on_approval = heir.on_approval or place.on_approval
    if presence := db.session.get(Presence, heir.id):
        presence.orders = presence.orders or preferences.presence(place.id).orders


def mark_history_read(member: Member) -> None:
    """Imported posts are old news. An unclaimed place's `left_at` is the time of its import."""
    last = select(Post.position).where(Post.scene_id == Scene.id, Post.created_at <= (member.left_at or now()))
    ends = select(Scene.id, last.order_by(Post.position.desc()).limit(1).scalar_subquery())
    for scene_id, position in db.session.execute(ends.where(Scene.campaign_id == member.campaign_id)).all():
        if position is not None:
            db.session.add(ReadMark(scene_id=scene_id, member_id=member.id, position=position))


def _close(place: Member) -> None:
    """Makes a place ready for its person."""
    mark_history_read(place)
    earliest = now() + GRACE
    pressing = (Wait.member_id == place.id, ~Wait.over, ~Wait.lapsed, Wait.due_at < earliest)
    db.session.execute(update(Wait).where(*pressing).values(due_at=earliest))
    # An archive holds no notices, and only a notice puts a returned post among somebody's moves.
    for post in db.session.scalars(select(Post).filter_by(member_id=place.id, review="returned")).all():
        notices.tell([place], "returned", post)
    place.unclaimed = False
    db.session.execute(update(Invite).filter_by(placeholder_id=place.id).values(expires_at=now()))


def _repoint(table: Table, column: Column[str], within: ColumnElement[bool], old: str, new: str) -> None:
    connection = db.session.connection()
    if column.primary_key:
        other = table.alias()
        same = [other.c[key.name] == key for key in table.primary_key if key is not column]
        connection.execute(delete(table).where(column == old, exists().where(other.c[column.name] == new, *same)))
    connection.execute(update(table).where(within, column == old).values({column: new}))


def _rename(table: Table, column: Column[Any], within: ColumnElement[bool], old: str, new: str) -> list[list[Any]]:
    """Returns the keys of the rows that it changed."""
    connection, changed = db.session.connection(), []
    naming = select(*table.primary_key, column).where(within, cast(column, Text).contains(old))
    for *key, value in connection.execute(naming).all():
        row = [each == part for each, part in zip(table.primary_key, key, strict=True)]
        connection.execute(update(table).where(*row).values({column: RENAMED[column.name](value, old, new)}))
        changed.append(key)
    return changed


def _audience(audience: Audience, old: str, new: str) -> Audience:
    return only(named(audience) - {old} | {new}) if old in audience else audience


def _document(stored: Any, old: str, new: str) -> Any:
    if isinstance(stored, list):
        return [_document(each, old, new) for each in stored]
    if not isinstance(stored, dict):
        return stored
    renamed = {key: _document(value, old, new) for key, value in stored.items()}
    if stored.get("audience"):
        renamed["audience"] = sorted(_replaced(stored["audience"], old, new))
    if stored.get("former"):
        # The heir may be a present reader in their own right.
        present = _replaced(set(stored["audience"]) - set(stored["former"]), old, new)
        renamed["former"] = sorted(_replaced(stored["former"], old, new) - present)
    return renamed


def _replaced(members: Iterable[str], old: str, new: str) -> set[str]:
    return {new if member == old else member for member in members}


def _reactions(stored: list[Json], old: str, new: str) -> list[Json]:
    renamed = (
        each | {"member": each["member"].replace(old, new), "audience": _audience(each["audience"], old, new)}
        for each in stored
    )
    return list({(each["name"], each["member"]): each for each in renamed}.values())


# The columns, in whichever table, that name members with no foreign key.
RENAMED: dict[str, Callable[[Any, str, str], Any]] = {
    **dict.fromkeys(AUDIENCES, _audience),
    "addressees": str.replace,
    "document": _document,
    "reactions": _reactions,
}
