"""Who is awaited, and the table's pace."""

from datetime import UTC, datetime, timedelta

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.campaigns import placeholders
from pbp.campaigns.cast import load_cast
from pbp.campaigns.queries import scene_seats
from pbp.effects import preferences
from pbp.errors import Refusal
from pbp.http.context import link, visitor
from pbp.models.kinds import Role
from pbp.models.waits import LEVELS
from pbp.notifications.channels import discord
from pbp.notifications.commands import save_webhook
from pbp.notifications.queries import campaign_webhook
from pbp.posts.queries import load_post
from pbp.posts.writing.submission import Nonce, Submission
from pbp.turns import commands
from pbp.turns.commands import act_for, name_awaited, skip_wait
from pbp.turns.queries import campaign_pace, find_wait, load_spotlight, wait_progress, waits_in_scene
from pbp.web.pages import campaign_page, form_flag, form_value, or_show

routes = Blueprint("waits", __name__)

HOURS = {6: "6 hours", 12: "12 hours", 24: "1 day", 48: "2 days", 72: "3 days", 168: "1 week", 0: "No deadline"}


def _spans(usual: int) -> list[tuple[int, str]]:
    return list(({usual: f"{usual} hours"} | HOURS if usual not in HOURS else HOURS).items())


def _hours() -> int | None:
    if form_value("hours") and not (form_value("hours").isdecimal() and len(form_value("hours")) < 9):
        raise Refusal("Choose how long they have.", field="hours")
    return int(form_value("hours")) if form_value("hours") else None


def _moment(name: str) -> datetime | None:
    """A script sends the browser's distance from UTC on that day. Without one, it is read as UTC."""
    if not form_value(name):
        return None
    try:
        behind = timedelta(minutes=int(form_value(f"{name}_offset") or 0))
        return datetime.fromisoformat(form_value(name)).replace(tzinfo=UTC) + behind
    except (ValueError, OverflowError):
        raise Refusal("Write the date as year-month-day.", field=name) from None


@routes.get("/s/<id:scene_id>/waiting")
def naming(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    access.ensure_gm(reader)
    seats, cast = scene_seats(scene), load_cast(reader)
    everybody = placeholders.members_and_placeholders(reader.campaign.id)
    players = [each for each in everybody if each.role == Role.PLAYER and (not scene.private or each.id in seats)]
    named = [line for line in waits_in_scene(reader, scene) if line.kind == "named" and line.is_open]
    hours = campaign_pace(reader.campaign.id).hours
    values = {"players": players, "cast": cast, "named": named, "hours": hours, "spans": _spans(hours)}
    return campaign_page("turns/name.html", reader, scene=scene, **values)


@routes.post("/s/<id:scene_id>/waiting")
@or_show(naming)
def name(scene_id: str) -> ResponseReturnValue:
    members = [] if form_flag("nobody") else request.form.getlist("members")
    reader, scene = access.scene(visitor().id, scene_id)
    name_awaited(reader, scene, members, hours=_hours(), due_at=_moment("due_at"), note=form_value("note"))
    return redirect(url_for("scenes.show", scene_id=scene_id), 303)


@routes.get("/waits/<id:wait_id>")
def show(wait_id: str) -> ResponseReturnValue:
    reader, line = find_wait(visitor().id, wait_id)
    voices = load_cast(reader).voices(reader)
    if line.character_id:
        parts = {each.id: each.name for each in voices if each.id == line.character_id}
    else:
        parts = {each.id: each.name for each in voices if each.member_id == line.member_id}
    progress = wait_progress(reader, line.id)
    latest = load_post(reader, progress.post_id) if progress.post_id else None
    values = {"line": line, "parts": parts, "progress": progress, "latest": latest}
    return campaign_page("turns/wait.html", reader, scene=access.scene_in(reader, line.scene_id), **values)


@routes.post("/waits/<id:wait_id>/skip")
@or_show(show)
def skip(wait_id: str) -> ResponseReturnValue:
    reader, line = find_wait(visitor().id, wait_id)
    skip_wait(reader, line.id)
    return redirect(url_for("scenes.show", scene_id=line.scene_id), 303)


@routes.post("/waits/<id:wait_id>/act")
@or_show(show)
def act(wait_id: str) -> ResponseReturnValue:
    reader, line = find_wait(visitor().id, wait_id)
    nonce = Nonce.of(None, form_value("server_nonce"))
    submission = Submission(form_value("text"), form_value("character") or None)
    post_id = act_for(reader, line, submission, nonce, form_value("seen"))
    return redirect(url_for("posts.permalink", post_id=post_id), 303)


@routes.get("/c/<id:campaign_id>/pace")
def pace(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    usual = campaign_pace(campaign_id)
    return campaign_page(
        "turns/pace.html",
        reader,
        pace=usual,
        spans=_spans(usual.hours),
        presence=preferences.presence(reader.member.id),
        absence=preferences.absence(reader.member.id),
        levels=LEVELS,
        spotlight=load_spotlight(reader),
        cast=load_cast(reader),
        webhook=campaign_webhook(reader) if reader.is_gm else None,
    )


def _saved(campaign_id: str, message: str = "Saved.") -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".pace", campaign_id=campaign_id), 303)


@routes.post("/c/<id:campaign_id>/pace")
@or_show(pace)
def set_pace(campaign_id: str) -> ResponseReturnValue:
    commands.set_pace(access.campaign(visitor().id, campaign_id), _hours(), form_flag("auto_skip"))
    return _saved(campaign_id)


@routes.post("/c/<id:campaign_id>/presence")
@or_show(pace)
def set_presence(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    commands.set_presence(reader, request.form.get("orders"), request.form.get("level"))
    return _saved(campaign_id)


@routes.post("/c/<id:campaign_id>/away")
@or_show(pace)
def set_away(campaign_id: str) -> ResponseReturnValue:
    until = _moment("until")
    commands.set_away(access.campaign(visitor().id, campaign_id), until, _moment("start"))
    return _saved(campaign_id, "The table can see when you are away." if until else "Welcome back.")


@routes.post("/c/<id:campaign_id>/discord")
@or_show(pace)
def set_webhook(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    url = None if form_flag("remove") else discord.address(form_value("url"))
    save_webhook(reader, url, link(""))
    return _saved(campaign_id, "Connected. A greeting is on its way to the channel." if url else "Disconnected.")
