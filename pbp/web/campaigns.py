from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import campaigns
from pbp.doors.context import costly, visitor
from pbp.reading import campaigns as table
from pbp.reading import log, notices
from pbp.web.pages import campaign_page, or_show, page, typed

routes = Blueprint("campaigns", __name__)


@routes.get("/")
def home() -> ResponseReturnValue:
    games = [(reader, table.scenes(reader), table.waiting(reader)) for reader in access.readers(visitor().id)]
    return page("campaigns/home.html", games=games, moves=notices.moves([game[0] for game in games]))


@routes.get("/play")
def resume() -> ResponseReturnValue:
    """Straight to the newest open scene of the first campaign."""
    scenes = (scene for reader in access.readers(visitor().id) for scene in table.scenes(reader))
    scene = next((scene for scene in scenes if not (scene.closed or scene.private)), None)
    return redirect(url_for("scenes.show", scene_id=scene.id) if scene else "/")


@routes.post("/campaigns")
@costly
@or_show(home)
def create() -> ResponseReturnValue:
    reader = campaigns.create(visitor(), typed("name"), typed("rules") or "freeform", typed("description"))
    return redirect(url_for(".show", campaign_id=reader.campaign.id), 303)


@routes.get("/c/<id:campaign_id>")
def show(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("campaigns/show.html", reader, cast=table.cast(reader))


@routes.post("/c/<id:campaign_id>")
@or_show(show)
def describe(campaign_id: str) -> ResponseReturnValue:
    campaigns.describe(access.campaign(visitor().id, campaign_id), typed("name"), typed("description"))
    flash("Saved.")
    return redirect(url_for(".show", campaign_id=campaign_id), 303)


@routes.get("/c/<id:campaign_id>/log")
def moderation_log(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    lines, older = log.page(reader, request.args.get("before"))
    return campaign_page("campaigns/log.html", reader, lines=lines, older=older)
