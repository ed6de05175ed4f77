from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.campaigns import cast
from pbp.campaigns.commands import create_campaign, describe_campaign
from pbp.campaigns.queries import SceneSummary, count_desk_items, list_scenes
from pbp.characters.commands import create_character
from pbp.http.context import costly, visitor
from pbp.moderation import log
from pbp.notifications import inbox
from pbp.web.pages import campaign_page, form_value, or_show, page

routes = Blueprint("campaigns", __name__)


@routes.get("/")
def home() -> ResponseReturnValue:
    games = [(reader, list_scenes(reader), count_desk_items(reader)) for reader in access.readers(visitor().id)]
    return page("campaigns/home.html", games=games, moves=inbox.moves([game[0] for game in games]))


def _in_play(*readers: Reader) -> SceneSummary | None:
    """The newest scene that is open to the whole table."""
    scenes = (scene for reader in readers for scene in list_scenes(reader))
    return next((scene for scene in scenes if not (scene.closed or scene.private)), None)


@routes.get("/play")
def resume() -> ResponseReturnValue:
    scene = _in_play(*access.readers(visitor().id))
    return redirect(url_for("scenes.show", scene_id=scene.id) if scene else "/")


@routes.post("/campaigns")
@costly
@or_show(home)
def create() -> ResponseReturnValue:
    reader = create_campaign(
        visitor(), form_value("name"), form_value("rules") or "freeform", form_value("description")
    )
    return redirect(url_for(".show", campaign_id=reader.campaign.id), 303)


@routes.get("/c/<id:campaign_id>")
def show(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("campaigns/show.html", reader, cast=cast.load_cast(reader))


@routes.post("/c/<id:campaign_id>")
@or_show(show)
def describe(campaign_id: str) -> ResponseReturnValue:
    describe_campaign(access.campaign(visitor().id, campaign_id), form_value("name"), form_value("description"))
    flash("Saved.")
    return redirect(url_for(".show", campaign_id=campaign_id), 303)


@routes.post("/c/<id:campaign_id>/start")
@or_show(show)
def start(campaign_id: str) -> ResponseReturnValue:
    """A newcomer names a character, and is in the story."""
    reader = access.campaign(visitor().id, campaign_id)
    create_character(reader, form_value("name"))
    scene = _in_play(reader)
    return redirect(scene.url if scene else url_for(".show", campaign_id=campaign_id), 303)


@routes.get("/c/<id:campaign_id>/log")
def moderation_log(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    lines, older = log.page(reader, request.args.get("before"))
    return campaign_page("moderation/log.html", reader, lines=lines, older=older)
