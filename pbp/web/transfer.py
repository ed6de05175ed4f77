"""Taking a campaign out, bringing one in, and ending one."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.campaigns.queries import list_members
from pbp.deletion import campaigns
from pbp.http import files
from pbp.http.context import costly, visitor
from pbp.transfer.exporting.book import Edition
from pbp.transfer.importing import jobs
from pbp.transfer.importing.loading import ImportChoices
from pbp.transfer.importing.plan import MAX_BYTES, MAX_POSTS
from pbp.transfer.queries import running_transfer, transfer_status
from pbp.web.pages import campaign_page, form_flag, form_value, or_show, page

routes = Blueprint("moving", __name__)
CAMPAIGN = "/c/<id:campaign_id>"
IMPORT = "/imports/<id:import_id>"


@routes.get(f"{CAMPAIGN}/keep")
def keep(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("transfer/keep.html", reader, members=len(list_members(reader)))


@routes.get(f"{CAMPAIGN}/export")
def export(campaign_id: str) -> ResponseReturnValue:
    return files.archive(access.campaign(visitor().id, campaign_id))


@routes.get(f"{CAMPAIGN}/book")
def book(campaign_id: str) -> ResponseReturnValue:
    edition = Edition(**{name: request.args.get(name) == "1" for name in ("ooc", "dice", "secrets")})
    return files.book(access.campaign(visitor().id, campaign_id), edition)


@routes.post(f"{CAMPAIGN}/archive")
@or_show(keep)
def archive(campaign_id: str) -> ResponseReturnValue:
    campaigns.archive_campaign(access.campaign(visitor().id, campaign_id), form_flag("archived"))
    flash("The campaign is archived." if form_flag("archived") else "The campaign is back in play.")
    return redirect(url_for(".keep", campaign_id=campaign_id), 303)


@routes.post(f"{CAMPAIGN}/delete")
@or_show(keep)
def delete(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    name = reader.campaign.name
    campaigns.delete_campaign(reader, form_value("name"))
    flash(f"{name} has been deleted.")
    return redirect("/", 303)


@routes.get("/imports")
def choose() -> ResponseReturnValue:
    running = running_transfer(visitor().id)
    limits = {"most_bytes": MAX_BYTES, "most_posts": MAX_POSTS, "most_files": files.MAX_UPLOADS}
    return page("transfer/choose.html", running=running, **limits)


@routes.post("/imports")
@costly
@files.takes_imports
@or_show(choose)
def upload() -> ResponseReturnValue:
    return redirect(url_for(".show", import_id=files.start_import()), 303)


@routes.get(IMPORT)
def show(import_id: str) -> ResponseReturnValue:
    return page("transfer/import.html", status=transfer_status(visitor().id, import_id))


@routes.post(f"{IMPORT}/confirm")
@or_show(show)
def confirm(import_id: str) -> ResponseReturnValue:
    form = request.form
    jobs.confirm(visitor().id, import_id, ImportChoices(form.get("name"), form.get("rules"), form.getlist("private")))
    return redirect(url_for(".show", import_id=import_id), 303)


@routes.post(f"{IMPORT}/cancel")
@or_show(show)
def cancel(import_id: str) -> ResponseReturnValue:
    jobs.cancel(visitor().id, import_id)
    flash("The import is cancelled. Nothing was kept.")
    return redirect(url_for(".choose"), 303)
