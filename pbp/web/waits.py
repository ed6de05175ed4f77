"""Who is awaited, and the table's pace."""

from datetime import UTC, datetime, timedelta

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import channels, waits
from pbp.actions.posts import Nonce
from pbp.delivery import discord
from pbp.doors.context import link, visitor
from pbp.errors import Refusal
from pbp.models.waits import LEVELS
from pbp.reading import campaigns, places, posts
from pbp.reading import channels as reach
from pbp.reading import waits as board
from pbp.reading.drafts import Submission
from pbp.web.pages import campaign_page, or_show, ticked, typed

routes = Blueprint("waits", __name__)

HOURS = {6: "6 hours", 12: "12 hours", 24: "1 day", 48: "2 days", 72: "3 days", 168: "1 week", 0: "No deadline"}


def _spans(usual: int) -> list[tuple[int, str]]:
    return list(({usual: f"{usual} hours"} | HOURS if usual not in HOURS else HOURS).items())


def _hours() -> int | None:
    if typed("hours") and not (typed("hours").isdecimal() and len(typed("hours")) < 9):
        raise Refusal("Choose how long they have.", field="hours")
    return int(typed("hours")) if typed("hours") else None


def _moment(name: str) -> datetime | None:
    """A script sends the browser's distance from UTC on that day. Without one, it is read as UTC."""
    if not typed(name):
        return None
    try:
        behind = timedelta(minutes=int(typed(f"{name}_offset") or 0))
        return datetime.fromisoformat(typed(name)).replace(tzinfo=UTC) + behind
    except (ValueError, OverflowError):
        raise Refusal("Write the date as year-month-day.", field=name) from None


@routes.get("/s/<id:scene_id>/waiting")
def naming(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    access.ensure_gm(reader)
    seats, cast = campaigns.seats(scene), campaigns.cast(reader)
    everybody = places.members_and_places(reader.campaign.id)
    players = [each for each in everybody if each.role == "player" and (not scene.private or each.id in seats)]
    named = [line for line in board.in_scene(reader, scene) if line.kind == "named" and line.is_open]
    hours = board.pace(reader.campaign.id).hours
    values = {"players": players, "cast": cast, "named": named, "hours": hours, "spans": _spans(hours)}
    return campaign_page("waits/name.html", reader, scene=scene, **values)


@routes.post("/s/<id:scene_id>/waiting")
@or_show(naming)
def name(scene_id: str) -> ResponseReturnValue:
    members = [] if ticked("nobody") else request.form.getlist("members")
    reader, scene = access.scene(visitor().id, scene_id)
    waits.name(reader, scene, members, hours=_hours(), due_at=_moment("due_at"), note=typed("note"))
    return redirect(url_for("scenes.show", scene_id=scene_id), 303)


@routes.get("/waits/<id:wait_id>")
def show(wait_id: str) -> ResponseReturnValue:
    reader, line = board.find(visitor().id, wait_id)
    voices = campaigns.cast(reader).voices(reader)
    if line.character_id:
        parts = {each.id: each.name for each in voices if each.id == line.character_id}
    else:
        parts = {each.id: each.name for each in voices if each.member_id == line.member_id}
    progress = board.progress(reader, line.id)
    latest = posts.one(reader, progress.post_id) if progress.post_id else None
    values = {"line": line, "parts": parts, "progress": progress, "latest": latest}
    return campaign_page("waits/show.html", reader, scene=access.scene_in(reader, line.scene_id), **values)


@routes.post("/waits/<id:wait_id>/skip")
@or_show(show)
def skip(wait_id: str) -> ResponseReturnValue:
    reader, line = board.find(visitor().id, wait_id)
    waits.skip(reader, line.id)
    return redirect(url_for("scenes.show", scene_id=line.scene_id), 303)


@routes.post("/waits/<id:wait_id>/act")
@or_show(show)
def act(wait_id: str) -> ResponseReturnValue:
    reader, line = board.find(visitor().id, wait_id)
    nonce = Nonce.of(None, typed("server_nonce"))
    submission = Submission(typed("text"), typed("character") or None)
    post_id = waits.act_for(reader, line, submission, nonce, typed("seen"))
    return redirect(url_for("posts.permalink", post_id=post_id), 303)


@routes.get("/c/<id:campaign_id>/pace")
def pace(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    usual = board.pace(campaign_id)
    return campaign_page(
        "waits/pace.html",
        reader,
        pace=usual,
        spans=_spans(usual.hours),
        presence=board.presence(reader.member.id),
        absence=board.absence(reader.member.id),
        levels=LEVELS,
        spotlight=board.spotlight(reader),
        cast=campaigns.cast(reader),
        webhook=reach.webhook(reader) if reader.is_gm else None,
    )


def _saved(campaign_id: str, message: str = "Saved.") -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".pace", campaign_id=campaign_id), 303)


@routes.post("/c/<id:campaign_id>/pace")
@or_show(pace)
def set_pace(campaign_id: str) -> ResponseReturnValue:
    waits.set_pace(access.campaign(visitor().id, campaign_id), _hours(), ticked("auto_skip"))
    return _saved(campaign_id)


@routes.post("/c/<id:campaign_id>/presence")
@or_show(pace)
def set_presence(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    waits.set_presence(reader, request.form.get("orders"), request.form.get("level"))
    return _saved(campaign_id)


@routes.post("/c/<id:campaign_id>/away")
@or_show(pace)
def set_away(campaign_id: str) -> ResponseReturnValue:
    until = _moment("until")
    waits.set_away(access.campaign(visitor().id, campaign_id), until, _moment("start"))
    return _saved(campaign_id, "The table can see when you are away." if until else "Welcome back.")


@routes.post("/c/<id:campaign_id>/discord")
@or_show(pace)
def set_webhook(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    url = None if ticked("remove") else discord.address(typed("url"))
    channels.set_webhook(reader, url, link(""))
    return _saved(campaign_id, "Connected. A greeting is on its way to the channel." if url else "Disconnected.")
