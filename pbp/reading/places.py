"""The places of an imported campaign that wait for their people."""

from dataclasses import dataclass

from sqlalchemy import select

from pbp.access import Reader
from pbp.errors import Missing
from pbp.models import Character, Invite, Member, db, now


@dataclass
class Place:
    member: Member
    characters: list[str]
    invite: Invite | None


def unclaimed(reader: Reader) -> list[Place]:
    if not reader.is_gm:
        return []
    here = {"campaign_id": reader.campaign.id}
    members = db.session.scalars(select(Member).filter_by(unclaimed=True, **here).order_by(Member.joined_at, Member.id))
    places = {member.id: Place(member, [], None) for member in members}
    for owner, name in db.session.execute(select(Character.member_id, Character.name).filter_by(**here)):
        if owner in places:
            places[owner].characters.append(name)
    for invite in db.session.scalars(select(Invite).filter_by(**here).where(Invite.expires_at > now())):
        if invite.place_id in places:
            places[invite.place_id].invite = invite
    return list(places.values())


def one(campaign_id: str, place_id: str) -> Member:
    found = db.session.scalar(select(Member).filter_by(id=place_id, campaign_id=campaign_id, unclaimed=True))
    if found is None:
        raise Missing("That place has been taken, or is not this campaign’s.")
    return found
