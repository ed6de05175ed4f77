"""Taking a campaign out, bringing one in, and ending one."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import endings
from pbp.doors import files
from pbp.doors.context import costly, visitor
from pbp.reading import campaigns, transfers
from pbp.transfer import jobs
from pbp.transfer.book import Edition
from pbp.transfer.loading import Choices
from pbp.transfer.plan import MOST_BYTES, MOST_POSTS
from pbp.web.pages import campaign_page, or_show, page, ticked, typed

routes = Blueprint("moving", __name__)
CAMPAIGN = "/c/<id:campaign_id>"
IMPORT = "/imports/<id:import_id>"


@routes.get(f"{CAMPAIGN}/keep")
def keep(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("transfer/keep.html", reader, members=len(campaigns.members(reader)))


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
    endings.archive(access.campaign(visitor().id, campaign_id), ticked("archived"))
    flash("The campaign is archived." if ticked("archived") else "The campaign is back in play.")
    return redirect(url_for(".keep", campaign_id=campaign_id), 303)


@routes.post(f"{CAMPAIGN}/delete")
@or_show(keep)
def delete(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    name = reader.campaign.name
    endings.delete_campaign(reader, typed("name"))
    flash(f"{name} has been deleted.")
    return redirect("/", 303)


@routes.get("/imports")
def choose() -> ResponseReturnValue:
    running = transfers.running(visitor().id)
    limits = {"most_bytes": MOST_BYTES, "most_posts": MOST_POSTS, "most_files": files.MAX_UPLOADS}
    return page("transfer/choose.html", running=running, **limits)


@routes.post("/imports")
@costly
@files.takes_imports
@or_show(choose)
def upload() -> ResponseReturnValue:
    return redirect(url_for(".show", import_id=files.start_import()), 303)


@routes.get(IMPORT)
def show(import_id: str) -> ResponseReturnValue:
    return page("transfer/import.html", status=transfers.status(visitor().id, import_id))


@routes.post(f"{IMPORT}/confirm")
@or_show(show)
def confirm(import_id: str) -> ResponseReturnValue:
    form = request.form
    jobs.confirm(visitor().id, import_id, Choices(form.get("name"), form.get("rules"), form.getlist("private")))
    return redirect(url_for(".show", import_id=import_id), 303)


@routes.post(f"{IMPORT}/cancel")
@or_show(show)
def cancel(import_id: str) -> ResponseReturnValue:
    jobs.cancel(visitor().id, import_id)
    flash("The import is cancelled. Nothing was kept.")
    return redirect(url_for(".choose"), 303)
