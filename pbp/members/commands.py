"""Changing a member's role or restraints, and removing them."""

from sqlalchemy import delete, select, update

from pbp import access, live, text
from pbp.access import Reader
from pbp.campaigns.queries import list_members
from pbp.effects import cast_changes, outbox
from pbp.effects.log import record
from pbp.errors import Conflict, Forbidden, Refusal
from pbp.locking import moderating, writing
from pbp.members.past_scenes import remember_seats
from pbp.models import ROLES, Invite, Member, Seat, db, now
from pbp.models.audience import either, only
from pbp.models.kinds import Role

RANKS = {"spectator": 0, "player": 1, "gm": 2}


def checked_role(role: str) -> str:
    if role not in ROLES:
        raise Refusal(f"The role must be one of {', '.join(ROLES)}.", field="role")
    return role


def change_member_role(reader: Reader, member_id: str, role: str) -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        if checked_role(role) != member.role:
            _step_down(reader, member)
            if RANKS[role] < RANKS[member.role]:
                _bar_from_links(member)
            set_role(member, role)
            record(reader, f"made {member.name} {with_article(role)}")


def set_role(member: Member, role: str) -> None:
    """A GM is under no restraint, and so brings none to their next role."""
    if "gm" in (member.role, role):
        member.muted = member.on_approval = False
    member.role = role


def _bar_from_links(member: Member) -> None:
    """Otherwise a link that they kept would give back the role that they have lost."""
    links = select(Invite).where(Invite.campaign_id == member.campaign_id, Invite.expires_at > now())
    for link in db.session.scalars(links).all():
        link.barred = either(link.barred, only([member.id]))


def restrain_member(reader: Reader, member_id: str, *, muted: bool, on_approval: bool, reason: str = "") -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        if member.role == Role.GM and (muted or on_approval):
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


def remove_member(reader: Reader, member_id: str, reason: str = "") -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        depart(reader, member)
        record(reader, f"removed {member.name}", text.reason(reason))


def leave_campaign(reader: Reader) -> None:
    with writing(reader, even_archived=True):
        depart(reader, reader.member)
        record(reader, "left the campaign")
        outbox.mark_waits_stale(reader)


def depart(reader: Reader, member: Member) -> None:
    _step_down(reader, member)
    _bar_from_links(member)
    member.left_at = now()
    remember_seats(member)
    db.session.execute(delete(Seat).where(Seat.member_id == member.id))


def _step_down(reader: Reader, member: Member) -> None:
    """What must happen before a member gives up the role that they have."""
    if member.is_owner:
        if member.id != reader.member.id:
            raise Forbidden(f"{member.name} owns this campaign, and only they can step down.")
        heir = next((each for each in list_members(reader) if each.role == Role.GM and each is not member), None)
        if heir is None:
            raise Conflict("You are the only GM. Make somebody else a GM first.")
        member.is_owner, heir.is_owner = False, True
    if member.role == Role.GM:
        # Otherwise a former GM could come back through a link that they made or saw.
        theirs = (Invite.member_id == member.id) | (Invite.role == Role.GM)
        ending = update(Invite).where(Invite.campaign_id == member.campaign_id, theirs)
        db.session.execute(ending.values(expires_at=now()))
    live.announce(reader, None, audience=only([member.id]))
    cast_changes.announce(reader)


def with_article(role: str) -> str:
    return "a GM" if role == Role.GM else f"a {role}"
