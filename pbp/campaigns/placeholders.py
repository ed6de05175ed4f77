"""The places of an imported campaign that wait for their people."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import or_, select

from pbp import access
from pbp.access import Reader
from pbp.errors import Missing
from pbp.models import Character, Invite, Member, db, now


@dataclass
class Placeholder:
    member: Member
    characters: list[str]
    invite: Invite | None


def list_placeholders(reader: Reader) -> list[Placeholder]:
    if not reader.is_gm:
        return []
    here = {"campaign_id": reader.campaign.id}
    members = db.session.scalars(select(Member).filter_by(unclaimed=True, **here).order_by(Member.joined_at, Member.id))
    places = {member.id: Placeholder(member, [], None) for member in members}
    for owner, name in db.session.execute(select(Character.member_id, Character.name).filter_by(**here)):
        if owner in places:
            places[owner].characters.append(name)
    for invite in db.session.scalars(select(Invite).filter_by(**here).where(Invite.expires_at > now())):
        if invite.placeholder_id in places:
            places[invite.placeholder_id].invite = invite
    return list(places.values())


def find_placeholder(campaign_id: str, placeholder_id: str) -> Member:
    found = db.session.scalar(select(Member).filter_by(id=placeholder_id, campaign_id=campaign_id, unclaimed=True))
    if found is None:
        raise Missing("That place has been taken, or is not this campaign’s.")
    return found


def members_and_placeholders(campaign_id: str) -> Sequence[Member]:
    """Everybody who belongs at the table: its members, then the places whose people have yet to arrive."""
    belonging = select(Member).where(Member.campaign_id == campaign_id, or_(Member.left_at.is_(None), Member.unclaimed))
    return db.session.scalars(belonging.order_by(Member.unclaimed, Member.joined_at, Member.id)).all()


def member_or_placeholder(reader: Reader, member_id: str) -> Member:
    """Like `access.member_in`, but also finds an unclaimed place."""
    found = db.session.get(Member, member_id) if access.ID.fullmatch(member_id) else None
    if found and found.unclaimed and found.campaign_id == reader.campaign.id:
        return found
    return access.member_in(reader, member_id)
