"""Starting and changing a campaign, and opening and changing its scenes."""

from collections.abc import Iterable

from pbp import live, proof, text
from pbp.access import Reader
from pbp.accounts.queries import Visitor
from pbp.campaigns import chapters, placeholders
from pbp.db.pacing import run_in_thread
from pbp.db.session import add, transaction
from pbp.effects.log import record
from pbp.errors import Refusal
from pbp.ledger.writer import LedgerWriter
from pbp.locking import moderating
from pbp.models import Campaign, Member, Scene, Seat, db
from pbp.models.kinds import Role
from pbp.rules import SYSTEMS, Options, rules_for

SCENE_SWITCHES = {
    "closed": ("reopened the scene", "closed the scene"),
    "locked": ("unlocked the scene", "locked the scene"),
    "approval": ("let posts appear at once", "put the scene on approval"),
}


def checked_campaign_name(name: str) -> str:
    return text.line(name, "name", 100, "Give the campaign a name.")


def checked_rules(rules: str) -> str:
    if rules not in SYSTEMS:
        raise Refusal(f"The rules must be one of {', '.join(SYSTEMS)}.", field="rules")
    return rules


def _description(description: str) -> str:
    return text.prose(description, "description", 5000).strip()


def create_campaign(
    visitor: Visitor, name: str, rules: str = "freeform", description: str = "", options: Options | None = None
) -> Reader:
    name, description, rules = checked_campaign_name(name), _description(description), checked_rules(rules)
    options = SYSTEMS[rules].check_options(options or {})
    private_key = run_in_thread(proof.new_key)
    with transaction():
        campaign = add(Campaign(name=name, description=description, rules=rules, options=options))
        gm = add(Member(campaign_id=campaign.id, user_id=visitor.id, name=visitor.name, role=Role.GM, is_owner=True))
        add(Scene(campaign_id=campaign.id, title="Table talk", ooc=True, position=0))
        LedgerWriter(campaign.id).begin(private_key)
        return Reader(gm, campaign)


def describe_campaign(reader: Reader, name: str, description: str) -> None:
    with moderating(reader):
        reader.campaign.name, reader.campaign.description = checked_campaign_name(name), _description(description)


def set_rule_options(reader: Reader, options: Options) -> None:
    """Options that are left out stay as they are. Rolls already made keep their outcomes."""
    with moderating(reader):
        system = rules_for(reader.campaign)
        was, now = (system.check_options(reader.campaign.options | each) for each in ({}, options))
        if changed := [each.label for each in system.settings() if was[each.key] != now[each.key]]:
            record(reader, f"changed the rules: {'; '.join(changed)}")
        reader.campaign.options = now


def _title(title: str) -> str:
    return text.line(title, "title", 120, "Give the scene a title.")


def open_scene(
    reader: Reader,
    title: str,
    *,
    approval: bool = False,
    ooc: bool = False,
    private: bool = False,
    members: Iterable[str] = (),
) -> Scene:
    """Naming members makes it private."""
    with moderating(reader) as clock:
        seated = [placeholders.member_or_placeholder(reader, member_id) for member_id in set(members)]
        scene = Scene(campaign_id=reader.campaign.id, title=_title(title), position=clock)
        scene.approval, scene.ooc, scene.private = approval, ooc, private or bool(seated)
        scene.chapter_id = None if ooc else chapters.newest_chapter_id(reader.campaign.id)
        add(scene)
        db.session.add_all(Seat(scene_id=scene.id, member_id=member.id, since=0) for member in seated)
        return scene


def change_scene(reader: Reader, scene: Scene, title: str | None = None, reason: str = "", **switches: bool) -> None:
    with moderating(reader):
        for name, value in switches.items():
            if getattr(scene, name) != value:
                setattr(scene, name, value)
                record(reader, SCENE_SWITCHES[name][value], text.reason(reason), scene)
        if title is not None and _title(title) != scene.title:
            scene.title = _title(title)
            record(reader, "renamed the scene", text.reason(reason), scene)
        live.announce(reader, scene.id)
