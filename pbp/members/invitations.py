"""Invitation links: making, revoking and accepting them."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select, update

from pbp import access, live
from pbp.access import Reader
from pbp.accounts.queries import Visitor, open_invitation
from pbp.campaigns.placeholders import find_placeholder
from pbp.db.session import add, transaction
from pbp.effects import cast_changes, outbox
from pbp.effects.log import record
from pbp.errors import Conflict, Forbidden, Missing, Refusal
from pbp.locking import advance_clock, moderating
from pbp.members import claims
from pbp.members.commands import RANKS, checked_role, set_role, with_article
from pbp.models import Campaign, Invite, Member, db, now
from pbp.models.audience import includes, only

MAX_DAYS = 90
# An audience that names every member must fit in one PostgreSQL notification.
MAX_MEMBERS = 400


def existing_member(invite: Invite, user_id: str) -> Member | None:
    """That user's place in the invitation's campaign, unless they have none or have left it."""
    present = select(Member).filter_by(campaign_id=invite.campaign_id, user_id=user_id, left_at=None)
    return db.session.scalar(present)


def invitation_obstacle(invite: Invite, member: Member) -> str | None:
    """Why the link cannot give a member its role. A link raises a role, and never lowers one."""
    has, offered = with_article(member.role), with_article(invite.role)
    if RANKS[invite.role] < RANKS[member.role]:
        return (
            f"You are {has} here already, and stay one: a link never lowers a role. "
            f"This one works for anybody who is to join as {offered}. A GM changes roles under Members."
        )
    if invite.role != member.role and includes(invite.barred, member.id):
        return f"This link is too old to make you {offered}, so you stay {has}. Ask a GM for a new one."
    return None


def invite(reader: Reader, role: str = "player", days: int = 7, placeholder_id: str | None = None) -> Invite:
    """With an imported place, the link gives that place and its role to the first person who uses it."""
    with moderating(reader):
        if placeholder_id:
            role = find_placeholder(reader.campaign.id, placeholder_id).role
            db.session.execute(update(Invite).filter_by(placeholder_id=placeholder_id).values(expires_at=now()))
        if not 1 <= days <= MAX_DAYS:
            raise Refusal(f"An invitation lasts from 1 to {MAX_DAYS} days.", field="days")
        code, expires_at = secrets.token_urlsafe(16), now() + timedelta(days=days)
        by = {"campaign_id": reader.campaign.id, "member_id": reader.member.id}
        return add(
            Invite(code=code, role=checked_role(role), expires_at=expires_at, placeholder_id=placeholder_id, **by)
        )


def revoke(reader: Reader, code: str) -> Invite:
    with moderating(reader):
        found = db.session.get(Invite, code)
        if found is None or found.campaign_id != reader.campaign.id:
            raise Missing
        found.expires_at = now()
        return found


def accept(visitor: Visitor, code: str) -> Reader:
    """Joins a campaign, or raises the role of somebody who is in it already."""
    campaign = db.session.get_one(Campaign, open_invitation(code).campaign_id)
    with transaction():
        advance_clock(campaign)
        found = open_invitation(code)
        place = find_placeholder(campaign.id, found.placeholder_id) if found.placeholder_id else None
        member = existing_member(found, visitor.id)
        if member and not place:
            if obstacle := invitation_obstacle(found, member):
                raise Conflict(obstacle, code="role")
            if member.role == found.role:
                return Reader(member, campaign)
        access.ensure_in_play(campaign)
        reader = Reader(member or _admit(visitor, found, place), campaign)
        if member and member.role != found.role and not invitation_obstacle(found, member):
            set_role(member, found.role)
            record(reader, f"became {with_article(found.role)} by invitation")
            live.announce(reader, None, audience=only([member.id]))
            outbox.mark_waits_stale(reader)
        found.uses += 1
        if place:
            claims.claim_placeholder(reader, place, visitor)
        cast_changes.announce(reader)
    if place and place is not reader.member:
        claims.finish_merge(reader, place, reader.member)
    return reader


def _admit(visitor: Visitor, found: Invite, place: Member | None) -> Member:
    """The member that a newcomer becomes, or that somebody who left was."""
    everybody = db.session.scalars(select(Member).where(Member.campaign_id == found.campaign_id)).all()
    member = next((each for each in everybody if each.user_id == visitor.id), None)
    if member is None:
        if sum(not (each.unclaimed or each.successor_id) for each in everybody) >= MAX_MEMBERS:
            raise Conflict(f"This campaign has had {MAX_MEMBERS} members, which is the limit.")
        return place or add(
            Member(campaign_id=found.campaign_id, user_id=visitor.id, name=visitor.name, role=found.role)
        )
    if member.left_at and member.left_at > found.created_at:
        raise Forbidden("This link is from before you left the campaign. Ask a GM for a new one.")
    member.left_at = None
    set_role(member, found.role)
    return member


def list_invites(reader: Reader) -> Sequence[Invite]:
    valid = (
        select(Invite).where(Invite.expires_at > now()).filter_by(campaign_id=reader.campaign.id, placeholder_id=None)
    )
    return db.session.scalars(valid.order_by(Invite.created_at.desc())).all() if reader.is_gm else []


def invited_to(invite: Invite) -> tuple[Campaign, Member]:
    return db.session.get_one(Campaign, invite.campaign_id), db.session.get_one(Member, invite.member_id)
