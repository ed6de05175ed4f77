from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.actions import campaigns, characters
from pbp.doors.context import costly, visitor
from pbp.reading import campaigns as table
from pbp.reading import log, notices
from pbp.web.pages import campaign_page, or_show, page, typed

routes = Blueprint("campaigns", __name__)


@routes.get("/")
def home() -> ResponseReturnValue:
    games = [(reader, table.scenes(reader), table.waiting(reader)) for reader in access.readers(visitor().id)]
    return page("campaigns/home.html", games=games, moves=notices.moves([game[0] for game in games]))


def _in_play(*readers: Reader) -> table.SceneLine | None:
    """The newest scene that is open to the whole table."""
    scenes = (scene for reader in readers for scene in table.scenes(reader))
    return next((scene for scene in scenes if not (scene.closed or scene.private)), None)


@routes.get("/play")
def resume() -> ResponseReturnValue:
    scene = _in_play(*access.readers(visitor().id))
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


@routes.post("/c/<id:campaign_id>/start")
@or_show(show)
def start(campaign_id: str) -> ResponseReturnValue:
    """A newcomer names a character, and is in the story."""
    reader = access.campaign(visitor().id, campaign_id)
    characters.create(reader, typed("name"))
    scene = _in_play(reader)
    return redirect(scene.url if scene else url_for(".show", campaign_id=campaign_id), 303)


@routes.get("/c/<id:campaign_id>/log")
def moderation_log(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    lines, older = log.page(reader, request.args.get("before"))
    return campaign_page("campaigns/log.html", reader, lines=lines, older=older)
