"""A sheet: its form, its counters, its history, and its buttons in a scene."""

from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.actions import characters, sheets
from pbp.doors.context import visitor, wants_json
from pbp.errors import Missing
from pbp.models import Character
from pbp.reading.campaigns import cast
from pbp.reading.sheets import at_version, context, history, version, whole
from pbp.rules import SYSTEMS, Step
from pbp.rules.fields import Number
from pbp.web.characters import show
from pbp.web.pages import campaign_page, or_show, ticked, typed

routes = Blueprint("sheets", __name__)

AMOUNT = Number("amount", "The amount", low=0, default=1)


def _form() -> dict[str, list[str]]:
    return request.form.to_dict(flat=False)


def _steps(reader: Reader, character: Character) -> tuple[tuple[Step, ...], Step]:
    """All the steps, and the one that is asked for."""
    steps = SYSTEMS[reader.campaign.rules].steps(character.sheet, character.name, reader.campaign.options)
    step = next((each for each in steps if each.key == request.values.get("step", steps[0].key)), None)
    if not step:
        raise Missing
    return steps, step


def _to_sheet(character_id: str, anchor: str | None = None) -> ResponseReturnValue:
    return redirect(url_for("characters.show", character_id=character_id, _anchor=anchor), 303)


@routes.get("/characters/<id:character_id>/sheet")
def edit(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    access.ensure_plays(reader, character)
    steps, step = _steps(reader, character)
    if "problem" in g:
        values, shown = step.read(_form()), typed("version")
    else:
        number = version(character)
        values, shown = whole(reader, character, at_version(character, number) or None), str(number)
    form = {"steps": steps, "step": step, "values": values, "version": shown}
    return campaign_page("sheets/edit.html", reader, character=character, **form)


@routes.post("/characters/<id:character_id>/sheet")
@or_show(edit)
def save(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    steps, step = _steps(reader, character)
    shown = request.form.get("version", version(character), int)
    sheets.save_step(reader, character, step, step.read(_form()), shown)
    go = step.key if typed("go") == "here" else typed("go")
    if any(each.key == go for each in steps):
        return redirect(url_for(".edit", character_id=character_id, step=go), 303)
    flash("The sheet is saved.")
    return _to_sheet(character_id)


@routes.post("/characters/<id:character_id>/counters")
@or_show(show)
def count(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    amount = AMOUNT.check(AMOUNT.read(_form(), "amount"), "amount") or 0
    sheets.count(reader, character, typed("counter"), -amount if ticked("down") else amount)
    if wants_json():
        return {}
    if scene_id := typed("scene"):
        return redirect(url_for(".beside", scene_id=scene_id, character_id=character_id), 303)
    return _to_sheet(character_id, "counters")


@routes.post("/characters/<id:character_id>/sheet/readers")
@or_show(show)
def share(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    characters.change(reader, character, sheet_open=ticked("open"))
    flash("The whole table can see this sheet." if character.sheet_open else "This sheet is private again.")
    return _to_sheet(character_id)


@routes.post("/characters/<id:character_id>/rest")
def rest(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    sheets.rest(reader, character)
    flash(f"{character.name} has rested.")
    return _to_sheet(character_id)


@routes.post("/c/<id:campaign_id>/rest")
def rest_party(campaign_id: str) -> ResponseReturnValue:
    sheets.rest(access.campaign(visitor().id, campaign_id))
    flash("The party has rested.")
    return redirect(url_for("characters.index", campaign_id=campaign_id), 303)


@routes.get("/characters/<id:character_id>/history")
def changes(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    found, older = history(reader, character, max(0, request.args.get("before", 0, int)))
    return campaign_page("sheets/history.html", reader, character=character, changes=found, older=older)


@routes.get("/s/<id:scene_id>/sheet/<id:character_id>")
def beside(scene_id: str, character_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    character = access.character_in(reader, character_id)
    access.ensure_plays(reader, character)
    buttons = SYSTEMS[reader.campaign.rules].buttons(context(reader, character))
    others = [part for part in cast(reader).voices(reader) if part.id != character.id]
    return campaign_page("play/sheet.html", reader, scene=scene, character=character, buttons=buttons, others=others)
