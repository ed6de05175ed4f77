"""The options of a campaign's rules."""

from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.campaigns.commands import set_rule_options
from pbp.http.context import visitor
from pbp.rules import Options, System, record, rules_for
from pbp.web.pages import campaign_page, or_show

routes = Blueprint("options", __name__)


def _submitted_options(system: System) -> Options:
    """The options as the form has them, not yet checked."""
    return record(system.settings()).read(request.form.to_dict(flat=False))


@routes.get("/c/<id:campaign_id>/rules")
def show(campaign_id: str) -> ResponseReturnValue:
    """Shows the form for the rule options."""
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    system = rules_for(reader.campaign)
    values = _submitted_options(system) if "problem" in g else system.check_options(reader.campaign.options)
    return campaign_page("characters/sheets/options.html", reader, system=system, values=values)


@routes.post("/c/<id:campaign_id>/rules")
@or_show(show)
def save(campaign_id: str) -> ResponseReturnValue:
    """Stores the rule options."""
    reader = access.campaign(visitor().id, campaign_id)
    set_rule_options(reader, _submitted_options(rules_for(reader.campaign)))
    flash("Saved. Rolls that are already made keep their outcomes.")
    return redirect(url_for(".show", campaign_id=campaign_id), 303)
