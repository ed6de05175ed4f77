from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import notes as actions
from pbp.doors.context import visitor
from pbp.errors import Conflict
from pbp.reading import notes
from pbp.web.pages import campaign_page, or_show, ticked, typed

routes = Blueprint("notes", __name__)


@routes.get("/c/<id:campaign_id>/notes")
def index(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("library/notes.html", reader, notes=notes.index(reader))


@routes.post("/c/<id:campaign_id>/notes")
@or_show(index)
def write(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    note = actions.write(reader, typed("title"), typed("text"), ticked("gm_only"))
    return redirect(url_for(".show", note_id=note.id), 303)


@routes.get("/notes/<id:note_id>")
def show(note_id: str) -> ResponseReturnValue:
    reader, note = notes.note(visitor().id, note_id)
    seen = notes.read(reader, note)
    # Only somebody who has been told of another's change may save over it.
    warned = isinstance(g.get("problem"), Conflict)
    version = seen.version if warned else request.form.get("version", seen.version)
    return campaign_page("library/note.html", reader, note=seen, version=version)


@routes.post("/notes/<id:note_id>")
@or_show(show)
def change(note_id: str) -> ResponseReturnValue:
    actions.change(
        *notes.note(visitor().id, note_id), typed("title"), typed("text"), ticked("gm_only"), typed("version")
    )
    return redirect(url_for(".show", note_id=note_id), 303)


@routes.post("/notes/<id:note_id>/delete")
@or_show(show)
def remove(note_id: str) -> ResponseReturnValue:
    reader, note = notes.note(visitor().id, note_id)
    actions.remove(reader, note)
    flash("The note is deleted.")
    return redirect(url_for(".index", campaign_id=reader.campaign.id), 303)
