"""Writing and editing. With scripts the answers are JSON; without, the composer is shown again as a page."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access, markup, proof, text
from pbp.access import Reader
from pbp.actions import posts, saved
from pbp.actions.posts import Nonce
from pbp.actions.saved import Origin
from pbp.doors.context import visitor, wants_json
from pbp.doors.problems import as_json
from pbp.errors import Conflict, Fix, Forbidden, Problem, Refusal
from pbp.models import Post, Scene
from pbp.reading import campaigns, drafts, history, witness
from pbp.reading.campaigns import Cast, Part
from pbp.reading.posts import PostView, one
from pbp.reading.preview import Preview, preview
from pbp.rules import SYSTEMS
from pbp.web.pages import campaign_page, ticked, typed

routes = Blueprint("composer", __name__)


@dataclass(frozen=True)
class Form:
    action: str
    nonce: str
    # Whom the writer can address.
    names: list[str]
    voices: Sequence[Part] = ()
    # The "As" list: each character's id and label, and an empty id for the writer's own voice.
    speakers: Sequence[tuple[str, str]] = ()
    text: str = ""
    character: str = ""
    parent: PostView | None = None
    attached: bool = False
    answers: str = ""
    # The version that is being edited.
    base: str = ""
    # The saved draft that the text grew from. With scripts, the browser keeps track of that.
    origin: Origin | None = None
    preview: Preview | None = None
    # Why the reader cannot write here.
    barred: str = ""
    tags: Sequence[str] = markup.TAGS


def blank(
    reader: Reader,
    scene: Scene,
    cast: Cast,
    recent: Sequence[PostView] = (),
    thread: Post | None = None,
    *,
    seats: Collection[str] | None = None,
) -> Form:
    """An empty composer. A page that has read the scene's `seats` passes them, which saves a query."""
    voices = cast.voices(reader)
    mine = [part.id for part in voices if part.member_id == reader.member.id]
    used = [post.character_id for post in reversed(recent) if post.member_id == reader.member.id]
    usual = "" if scene.ooc or reader.is_gm else next((each for each in used + mine if each in mine), "")
    names = cast.addressees(reader, scene, campaigns.seats(scene) if seats is None else seats)
    speakers = _speakers(reader, scene, cast)
    form = Form(f"/s/{scene.id}/posts", proof.new_salt(), names, voices, speakers, character=usual or "")
    try:
        access.ensure_may_write(reader, scene, thread)
    except (Forbidden, Conflict) as problem:
        return replace(form, barred=problem.message)
    return form


def _speakers(reader: Reader, scene: Scene, cast: Cast) -> list[tuple[str, str]]:
    """The writer's characters, then their own voice, then for a GM everybody else's characters."""
    players = {person.id: person.name for person in (*cast.people, *cast.unclaimed)}
    mine, others = [], []
    for part in cast.voices(reader):
        if part.member_id == reader.member.id:
            mine.append((part.id, part.name))
        elif part.member_id in players:
            others.append((part.id, f"{part.name} (for {players[part.member_id]})"))
        else:
            others.append((part.id, part.name))
    narrates = reader.is_gm and not scene.ooc
    own_name = SYSTEMS[reader.campaign.rules].narrator if narrates else reader.member.name
    return [*mine, ("", own_name), *others]


@routes.post("/s/<id:scene_id>/posts")
def post(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    parent = typed("reply_to") or None
    character = typed("insert").partition(" ")[0] or typed("character")
    submission = drafts.Submission(
        _text(), character or None, parent, bool(typed("attached")), typed("answers") or None
    )

    def form() -> Form:
        fresh = blank(reader, scene, campaigns.cast(reader))
        replying = one(reader, access.post_in(reader, parent).id) if parent else None
        return replace(
            fresh,
            character=character,
            parent=replying,
            attached=submission.attached,
            answers=typed("answers"),
            origin=origin(),
        )

    return _answer(
        reader,
        scene,
        look=lambda: preview(reader, scene, drafts.new(reader, scene, submission)),
        send=lambda nonce: saved.post(reader, scene, submission, nonce, origin()),
        form=form,
    )


def _edit_form(reader: Reader, scene: Scene, edited: Post) -> Form:
    fresh = blank(reader, scene, campaigns.cast(reader), thread=edited)
    return replace(fresh, action=url_for(".edit", post_id=edited.id), base=history.latest_version(reader, edited))


@routes.get("/p/<id:post_id>/edit")
def editor(post_id: str) -> ResponseReturnValue:
    reader, edited = access.post(visitor().id, post_id)
    scene, source = access.scene_in(reader, edited.scene_id), history.editable(reader, edited).source
    form = replace(_edit_form(reader, scene, edited), text=source)
    return campaign_page("posts/write.html", reader, scene=scene, form=form, editing=one(reader, post_id))


@routes.post("/p/<id:post_id>/edit")
def edit(post_id: str) -> ResponseReturnValue:
    reader, edited = access.post(visitor().id, post_id)
    scene = access.scene_in(reader, edited.scene_id)

    def send(nonce: Nonce) -> str:
        posts.edit(reader, edited, _text(), nonce, typed("base") or None)
        return post_id

    return _answer(
        reader,
        scene,
        look=lambda: preview(reader, scene, drafts.edit(reader, edited, _text()), edited),
        send=send,
        form=lambda: _edit_form(reader, scene, edited),
        editing=post_id,
    )


def origin() -> Origin:
    """The saved draft that this form's text grew from."""
    version = request.form.get("draft_version", type=int)
    if version is not None and not 0 <= version < 2**31 - 1:
        version = None
    return Origin(typed("draft_id"), version, typed("thread"))


def _text() -> str:
    """What was typed, with a fix applied or a token added if the button for one was pressed."""
    start, _, rest = typed("fix").partition(" ")
    end, _, new = rest.partition(" ")
    source = text.unix(typed("text"), "text")
    if ticked("insert"):
        return f"{source} [[{typed('insert').partition(' ')[2]}]]".lstrip(" ")
    if not (start.isdecimal() and end.isdecimal() and len(start + end) < 20):
        return source
    return Fix("", int(start), int(end), new).apply(source)


def _answer(
    reader: Reader,
    scene: Scene,
    *,
    look: Callable[[], Preview],
    send: Callable[[Nonce], str],
    form: Callable[[], Form],
    editing: str | None = None,
) -> ResponseReturnValue:
    seen: Preview | None = None
    problem: Problem | None = None
    try:
        if ticked("preview") or ticked("fix") or ticked("insert"):
            seen = look()
        else:
            post_id = send(Nonce.of(request.form.get("nonce"), typed("server_nonce"), typed("previewed")))
            url = url_for("posts.permalink", post_id=post_id)
            return {"id": post_id, "url": url} if wants_json() else redirect(url, 303)
    except (Refusal, Conflict, Forbidden) as refused:
        problem = refused

    code = problem.code if isinstance(problem, Conflict) else None
    if wants_json():
        html = render_template("posts/feedback.html", preview=seen, problem=problem, text=_text(), editing=editing)
        if problem:
            newer = {"base": form().base} if code == "stale" else {}
            return as_json(problem) | {"html": html} | newer, problem.status
        return {"html": html, "rolls": len(seen.rolls) if seen else 0, "promise": seen and witness.promise(seen)}

    again = form()
    if problem:
        g.problem = problem
    again = replace(
        again,
        text=_text(),
        preview=seen,
        barred="",
        nonce=again.nonce if code == "nonce" else typed("server_nonce") or again.nonce,
        base=again.base if code == "stale" else typed("base") or again.base,
    )
    if isinstance(problem, Conflict) and code == "posted":
        # The writer has now been told, so from here on these words are a new draft.
        g.problem = Conflict(f"{problem.message} Sending it again makes a second post.", code=code, post=problem.post)
        again = replace(again, nonce=proof.new_salt(), origin=replace(origin(), id=""))
    return campaign_page("posts/write.html", reader, scene=scene, form=again, editing=editing and one(reader, editing))
