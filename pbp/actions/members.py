"""Joining, roles and leaving."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, select, update

from pbp import access, live, text
from pbp.access import Reader
from pbp.actions import handovers, outbox, places, roster
from pbp.actions.base import moderating, record, tick, writing
from pbp.database import add, transaction
from pbp.errors import Conflict, Forbidden, Missing, Refusal
from pbp.models import ROLES, Campaign, Invite, Member, Seat, db, now
from pbp.models.audience import either, only
from pbp.reading import accounts, campaigns, invitations
from pbp.reading.accounts import Visitor
from pbp.reading.places import one as unclaimed_place

MOST_DAYS = 90
# An audience that names every member must fit in one PostgreSQL notification.
MOST_MEMBERS = 400


def _role(role: str) -> str:
    if role not in ROLES:
        raise Refusal(f"The role must be one of {', '.join(ROLES)}.", field="role")
    return role


def invite(reader: Reader, role: str = "player", days: int = 7, place_id: str | None = None) -> Invite:
    """With an imported place, the link gives that place and its role to the first person who uses it."""
    with moderating(reader):
        if place_id:
            role = unclaimed_place(reader.campaign.id, place_id).role
            db.session.execute(update(Invite).filter_by(place_id=place_id).values(expires_at=now()))
        if not 1 <= days <= MOST_DAYS:
            raise Refusal(f"An invitation lasts from 1 to {MOST_DAYS} days.", field="days")
        code, expires_at = secrets.token_urlsafe(16), now() + timedelta(days=days)
        by = {"campaign_id": reader.campaign.id, "member_id": reader.member.id}
        return add(Invite(code=code, role=_role(role), expires_at=expires_at, place_id=place_id, **by))


def revoke(reader: Reader, code: str) -> Invite:
    with moderating(reader):
        found = db.session.get(Invite, code)
        if found is None or found.campaign_id != reader.campaign.id:
            raise Missing
        found.expires_at = now()
        return found


def accept(visitor: Visitor, code: str) -> Reader:
    """Joins a campaign, or raises the role of somebody who is in it already."""
    campaign = db.session.get_one(Campaign, accounts.invitation(code).campaign_id)
    with transaction():
        tick(campaign)
        found = accounts.invitation(code)
        place = unclaimed_place(campaign.id, found.place_id) if found.place_id else None
        member = invitations.holder(found, visitor.id)
        if member and not place:
            if obstacle := invitations.obstacle(found, member):
                raise Conflict(obstacle, code="role")
            if member.role == found.role:
                return Reader(member, campaign)
        access.ensure_in_play(campaign)
        reader = Reader(member or _admit(visitor, found, place), campaign)
        if member and member.role != found.role and not invitations.obstacle(found, member):
            _set_role(member, found.role)
            record(reader, f"became {invitations.with_article(found.role)} by invitation")
            live.announce(reader, None, audience=only([member.id]))
            outbox.stir(reader)
        found.uses += 1
        if place:
            places.take(reader, place, visitor)
        roster.announce(reader)
        outbox.send_news(reader)
        return reader


def _admit(visitor: Visitor, found: Invite, place: Member | None) -> Member:
    """The member that a newcomer becomes, or that somebody who left was."""
    everybody = db.session.scalars(select(Member).where(Member.campaign_id == found.campaign_id)).all()
    member = next((each for each in everybody if each.user_id == visitor.id), None)
    if member is None:
        if sum(not (each.unclaimed or each.successor_id) for each in everybody) >= MOST_MEMBERS:
            raise Conflict(f"This campaign has had {MOST_MEMBERS} members, which is the limit.")
        return place or add(
            Member(campaign_id=found.campaign_id, user_id=visitor.id, name=visitor.name, role=found.role)
        )
    if member.left_at and member.left_at > found.created_at:
        raise Forbidden("This link is from before you left the campaign. Ask a GM for a new one.")
    member.left_at = None
    _set_role(member, found.role)
    return member


def change_role(reader: Reader, member_id: str, role: str) -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        if _role(role) != member.role:
            _step_down(reader, member)
            if invitations.RANKS[role] < invitations.RANKS[member.role]:
                _bar_from_links(member)
            _set_role(member, role)
            record(reader, f"made {member.name} {invitations.with_article(role)}")


def _set_role(member: Member, role: str) -> None:
    """A GM is under no restraint, and so brings none to their next role."""
    if "gm" in (member.role, role):
        member.muted = member.on_approval = False
    member.role = role


def _bar_from_links(member: Member) -> None:
    """Otherwise a link that they kept would give back the role that they have lost."""
    links = select(Invite).where(Invite.campaign_id == member.campaign_id, Invite.expires_at > now())
    for link in db.session.scalars(links).all():
        link.barred = either(link.barred, only([member.id]))


def restrain(reader: Reader, member_id: str, *, muted: bool, on_approval: bool, reason: str = "") -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        if member.role == "gm" and (muted or on_approval):
            raise Conflict("A GM cannot be muted or put on approval. Change their role first.")
        acts = [
            (member.muted != muted, "muted {}" if muted else "unmuted {}"),
            (member.on_approval != on_approval, "put {} on approval" if on_approval else "took {} off approval"),
        ]
        for changed, act in acts:
            if changed:
                record(reader, act.format(member.name), text.reason(reason), audience=only([member.id]))
        member.muted, member.on_approval = muted, on_approval
        live.announce(reader, None, audience=only([member.id]))


def remove(reader: Reader, member_id: str, reason: str = "") -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        depart(reader, member)
        record(reader, f"removed {member.name}", text.reason(reason))


def leave(reader: Reader) -> None:
    with writing(reader, even_archived=True):
        depart(reader, reader.member)
        record(reader, "left the campaign")
        outbox.stir(reader)


def depart(reader: Reader, member: Member) -> None:
    _step_down(reader, member)
    _bar_from_links(member)
    member.left_at = now()
    handovers.remember_seats(member)
    db.session.execute(delete(Seat).where(Seat.member_id == member.id))


def _step_down(reader: Reader, member: Member) -> None:
    """What must happen before a member gives up the role that they have."""
    if member.is_owner:
        if member.id != reader.member.id:
            raise Forbidden(f"{member.name} owns this campaign, and only they can step down.")
        heir = next((each for each in campaigns.members(reader) if each.role == "gm" and each is not member), None)
        if heir is None:
            raise Conflict("You are the only GM. Make somebody else a GM first.")
        member.is_owner, heir.is_owner = False, True
    if member.role == "gm":
        # Otherwise a former GM could come back through a link that they made or saw.
        theirs = (Invite.member_id == member.id) | (Invite.role == "gm")
        ending = update(Invite).where(Invite.campaign_id == member.campaign_id, theirs)
        db.session.execute(ending.values(expires_at=now()))
    live.announce(reader, None, audience=only([member.id]))
    roster.announce(reader)
