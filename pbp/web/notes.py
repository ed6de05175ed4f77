"""A campaign's notes and handouts."""

from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.errors import Conflict
from pbp.http.context import visitor
from pbp.notes.commands import change_note, create_note, delete_note
from pbp.notes.queries import find_note, list_notes, read_note
from pbp.web.pages import campaign_page, form_flag, form_value, or_show

routes = Blueprint("notes", __name__)


@routes.get("/c/<id:campaign_id>/notes")
def index(campaign_id: str) -> ResponseReturnValue:
    """Lists the notes that the reader can see."""
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("notes/index.html", reader, notes=list_notes(reader))


@routes.post("/c/<id:campaign_id>/notes")
@or_show(index)
def write(campaign_id: str) -> ResponseReturnValue:
    """Makes a note."""
    reader = access.campaign(visitor().id, campaign_id)
    note = create_note(reader, form_value("title"), form_value("text"), form_flag("gm_only"))
    return redirect(url_for(".show", note_id=note.id), 303)


@routes.get("/notes/<id:note_id>")
def show(note_id: str) -> ResponseReturnValue:
    """Shows a note, with its form if the reader may edit it."""
    reader, note = find_note(visitor().id, note_id)
    seen = read_note(reader, note)
    # Only somebody who has been told of another's change may save over it.
    warned = isinstance(g.get("problem"), Conflict)
    version = seen.version if warned else request.form.get("version", seen.version)
    return campaign_page("notes/note.html", reader, note=seen, version=version)


@routes.post("/notes/<id:note_id>")
@or_show(show)
def change(note_id: str) -> ResponseReturnValue:
    """Stores an edit to a note, unless somebody else has changed it meanwhile."""
    change_note(
        *find_note(visitor().id, note_id),
        form_value("title"),
        form_value("text"),
        form_flag("gm_only"),
        form_value("version"),
    )
    return redirect(url_for(".show", note_id=note_id), 303)


@routes.post("/notes/<id:note_id>/delete")
@or_show(show)
def remove(note_id: str) -> ResponseReturnValue:
    """Deletes a note."""
    reader, note = find_note(visitor().id, note_id)
    delete_note(reader, note)
    flash("The note is deleted.")
    return redirect(url_for(".index", campaign_id=reader.campaign.id), 303)
