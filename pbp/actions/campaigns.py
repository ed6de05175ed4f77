from pbp import proof, text
from pbp.access import Reader
from pbp.actions.base import moderating, off_loop, record
from pbp.actions.ledger import Ledger
from pbp.database import add, transaction
from pbp.errors import Refusal
from pbp.models import Campaign, Member, Scene
from pbp.reading.accounts import Visitor
from pbp.rules import SYSTEMS, Options


def checked_name(name: str) -> str:
    return text.line(name, "name", 100, "Give the campaign a name.")


def checked_rules(rules: str) -> str:
    if rules not in SYSTEMS:
        raise Refusal(f"The rules must be one of {', '.join(SYSTEMS)}.", field="rules")
    return rules


def _description(description: str) -> str:
    return text.prose(description, "description", 5000).strip()


def create(
    visitor: Visitor, name: str, rules: str = "freeform", description: str = "", options: Options | None = None
) -> Reader:
    name, description, rules = checked_name(name), _description(description), checked_rules(rules)
    options = SYSTEMS[rules].check_options(options or {})
    private_key = off_loop(proof.new_key)
    with transaction():
        campaign = add(Campaign(name=name, description=description, rules=rules, options=options))
        gm = add(Member(campaign_id=campaign.id, user_id=visitor.id, name=visitor.name, role="gm", is_owner=True))
        add(Scene(campaign_id=campaign.id, title="Table talk", ooc=True, position=0))
        Ledger(campaign.id).begin(private_key)
        return Reader(gm, campaign)


def describe(reader: Reader, name: str, description: str) -> None:
    with moderating(reader):
        reader.campaign.name, reader.campaign.description = checked_name(name), _description(description)


def set_options(reader: Reader, options: Options) -> None:
    """Options that are left out stay as they are. Rolls already made keep their outcomes."""
    with moderating(reader):
        system = SYSTEMS[reader.campaign.rules]
        was, now = (system.check_options(reader.campaign.options | each) for each in ({}, options))
        if changed := [each.label for each in system.settings() if was[each.key] != now[each.key]]:
            record(reader, f"changed the rules: {'; '.join(changed)}")
        reader.campaign.options = now
