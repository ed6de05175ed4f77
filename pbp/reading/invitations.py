"""What an invitation would do for somebody who is a member already."""

from sqlalchemy import select

from pbp.models import Invite, Member, db
from pbp.models.audience import includes

RANKS = {"spectator": 0, "player": 1, "gm": 2}


def with_article(role: str) -> str:
    return "a GM" if role == "gm" else f"a {role}"


def holder(invite: Invite, user_id: str) -> Member | None:
    """That user's place in the invitation's campaign, unless they have none or have left it."""
    present = select(Member).filter_by(campaign_id=invite.campaign_id, user_id=user_id, left_at=None)
    return db.session.scalar(present)


def obstacle(invite: Invite, member: Member) -> str | None:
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
