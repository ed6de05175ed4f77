"""Exporting, importing, archiving and deleting a campaign."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.campaigns.commands import archive_campaign
from pbp.campaigns.queries import list_members
from pbp.deletion import campaigns
from pbp.http import files
from pbp.http.context import costly, visitor
from pbp.transfer.exporting.book import Edition
from pbp.transfer.importing import jobs
from pbp.transfer.importing.loading import ImportOptions
from pbp.transfer.importing.plan import MAX_BYTES, MAX_POSTS
from pbp.transfer.queries import running_transfer, transfer_status
from pbp.web.pages import campaign_page, form_flag, form_value, or_show, page

routes = Blueprint("transfer", __name__)
CAMPAIGN = "/c/<id:campaign_id>"
IMPORT = "/imports/<id:import_id>"


@routes.get(f"{CAMPAIGN}/keep")
def keep(campaign_id: str) -> ResponseReturnValue:
    """Shows the page "Export and book", where the owner can also archive or delete the campaign."""
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("transfer/keep.html", reader, member_count=len(list_members(reader)))


@routes.get(f"{CAMPAIGN}/export")
def export(campaign_id: str) -> ResponseReturnValue:
    """Sends an archive of all that the reader can see."""
    return files.archive(access.campaign(visitor().id, campaign_id))


@routes.get(f"{CAMPAIGN}/book")
def book(campaign_id: str) -> ResponseReturnValue:
    """Sends the story as one HTML file."""
    edition = Edition(**{name: request.args.get(name) == "1" for name in ("ooc", "dice", "secrets")})
    return files.book(access.campaign(visitor().id, campaign_id), edition)


@routes.post(f"{CAMPAIGN}/archive")
@or_show(keep)
def archive(campaign_id: str) -> ResponseReturnValue:
    """Makes the campaign read-only, or brings it back into play."""
    archive_campaign(access.campaign(visitor().id, campaign_id), form_flag("archived"))
    flash("The campaign is archived." if form_flag("archived") else "The campaign is back in play.")
    return redirect(url_for(".keep", campaign_id=campaign_id), 303)


@routes.post(f"{CAMPAIGN}/delete")
@or_show(keep)
def delete(campaign_id: str) -> ResponseReturnValue:
    """Deletes the campaign, if its name has been typed to confirm."""
    reader = access.campaign(visitor().id, campaign_id)
    name = reader.campaign.name
    campaigns.delete_campaign(reader, form_value("name"))
    flash(f"{name} has been deleted.")
    return redirect(url_for("campaigns.home"), 303)


@routes.get("/imports")
def choose() -> ResponseReturnValue:
    """Shows the form for uploading the files to import."""
    running = running_transfer(visitor().id)
    return page(
        "transfer/choose.html", running=running, max_bytes=MAX_BYTES, max_posts=MAX_POSTS, max_files=files.MAX_UPLOADS
    )


@routes.post("/imports")
@costly
@files.takes_imports
@or_show(choose)
def upload() -> ResponseReturnValue:
    """Takes the uploaded files, and starts reading them in the background."""
    return redirect(url_for(".show", import_id=files.start_import()), 303)


@routes.get(IMPORT)
def show(import_id: str) -> ResponseReturnValue:
    """Shows an import's progress, its summary or its failure."""
    return page("transfer/import.html", status=transfer_status(visitor().id, import_id))


@routes.post(f"{IMPORT}/confirm")
@or_show(show)
def confirm(import_id: str) -> ResponseReturnValue:
    """Starts writing an import that has been read, with the GM's choices."""
    form = request.form
    choices = ImportOptions(form.get("name"), form.get("rules"), form.getlist("private"))
    jobs.confirm(visitor().id, import_id, choices)
    return redirect(url_for(".show", import_id=import_id), 303)


@routes.post(f"{IMPORT}/cancel")
@or_show(show)
def cancel(import_id: str) -> ResponseReturnValue:
    """Cancels an import, and discards its files."""
    jobs.cancel(visitor().id, import_id)
    flash("The import is cancelled. Nothing was kept.")
    return redirect(url_for(".choose"), 303)
