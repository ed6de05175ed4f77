"""What deleting an account would do, to be shown first and then done."""

from dataclasses import dataclass, field

from pbp import access
from pbp.access import Reader
from pbp.reading import accounts, campaigns
from pbp.reading.accounts import Visitor


@dataclass
class Farewell:
    leaves: list[Reader] = field(default_factory=list)
    # Campaigns that nobody else is in.
    deletes: list[Reader] = field(default_factory=list)
    # By campaign, the name of its next owner.
    heirs: dict[str, str] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)


def of(visitor: Visitor) -> Farewell:
    farewell = Farewell()
    if visitor.is_admin and not any(u.is_admin and not u.suspended and u.id != visitor.id for u in accounts.users()):
        farewell.obstacles.append("You are this server’s only admin. Add another first: pbp user add NAME --admin.")
    for reader in access.readers(visitor.id):
        others = [member for member in campaigns.members(reader) if member.id != reader.member.id]
        heir = next((member for member in others if member.role == "gm"), None)
        if not others:
            farewell.deletes.append(reader)
        elif reader.member.is_owner and heir is None:
            advice = "Make somebody else a GM there, or delete the campaign."
            farewell.obstacles.append(f"You are the only GM of {reader.campaign.name}. {advice}")
        else:
            farewell.leaves.append(reader)
            if reader.member.is_owner and heir:
                farewell.heirs[reader.campaign.id] = heir.name
    return farewell
