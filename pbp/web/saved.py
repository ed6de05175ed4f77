"""A draft on its way between devices. With scripts it travels by itself; without, by a button and a link."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.access import Reader
from pbp.actions.saved import save
from pbp.doors.context import visitor, wants_json
from pbp.errors import Conflict, Refusal
from pbp.models import SavedDraft, Scene
from pbp.reading import campaigns, posts, saved
from pbp.web import composer
from pbp.web.pages import campaign_page, typed

routes = Blueprint("saved", __name__)


def _parent(reader: Reader, reply_to: str) -> posts.PostView | None:
    return posts.some(reader, [reply_to] if access.ID.fullmatch(reply_to) else []).get(reply_to)


def _as_json(reader: Reader, draft: SavedDraft) -> dict[str, Any]:
    parent = _parent(reader, draft.reply_to)
    verb = "Answering" if draft.answers else "Adding to" if draft.attached else "Replying to"
    fields = {name: getattr(draft, name) for name in ("version", "text", "character", "reply_to", "answers")}
    return fields | {"attached": "1" * draft.attached, "replying": f"{verb} {parent.speaker if parent else 'a post'}"}


def _page(reader: Reader, scene: Scene, version: int, reply_to: str, **fields: Any) -> ResponseReturnValue:
    form = replace(composer.blank(reader, scene, campaigns.cast(reader)), barred="")
    if fields["text"]:
        form = replace(form, parent=_parent(reader, reply_to), **fields)
    return campaign_page("posts/write.html", reader, scene=scene, form=form, draft_version=version)


@routes.get("/s/<id:scene_id>/draft")
def show(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    draft = saved.draft(reader, scene, request.args.get("thread", ""))
    if wants_json():
        return _as_json(reader, draft)
    fields = {name: getattr(draft, name) for name in ("text", "character", "attached", "answers")}
    return _page(reader, scene, draft.version, draft.reply_to, **fields)


@routes.post("/s/<id:scene_id>/draft")
def keep(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    thread, version = typed("thread"), composer.draft_version()
    fields: dict[str, Any] = {name: typed(name) for name in ("character", "reply_to", "answers")}
    fields["attached"] = bool(typed("attached"))
    if version is None:
        # A page that never showed the draft may replace only a blank one.
        old = saved.draft(reader, scene, thread)
        version = -1 if old.text.strip() else old.version
    try:
        save(reader, scene, version, typed("text"), thread=thread, **fields)
    except (Conflict, Refusal) as problem:
        newer = saved.draft(reader, scene, thread)
        if isinstance(problem, Conflict):
            if wants_json():
                return {"newer": _as_json(reader, newer)}
            g.problem, version = Conflict("You have another saved draft. Saving again replaces it."), newer.version
        elif wants_json():
            raise
        else:
            g.problem = problem
        return _page(reader, scene, version, text=typed("text"), **fields)
    return {} if wants_json() else redirect(url_for(".show", scene_id=scene_id, thread=thread or None), 303)
