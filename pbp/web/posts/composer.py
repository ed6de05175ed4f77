"""Writing and editing. With scripts the answers are JSON; without, the composer is shown again as a page."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access, markup, proof, text
from pbp.access import Reader
from pbp.audit import witness
from pbp.campaigns import cast
from pbp.campaigns.cast import Cast, CastCharacter
from pbp.campaigns.queries import scene_seats
from pbp.errors import Conflict, Fix, Forbidden, Problem, Refusal
from pbp.http.context import visitor, wants_json
from pbp.http.problems import as_json
from pbp.models import Post, Scene
from pbp.posts import history
from pbp.posts.commands import edit_post, post_draft
from pbp.posts.drafts import Origin
from pbp.posts.queries import PostView, load_post
from pbp.posts.writing import prepare
from pbp.posts.writing.preview import Preview, preview
from pbp.posts.writing.submission import Nonce, Submission
from pbp.rules import rules_for
from pbp.web.pages import campaign_page, form_flag, form_value

routes = Blueprint("composer", __name__)


@dataclass(frozen=True)
class Form:
    action: str
    nonce: str
    # Whom the writer can address.
    names: list[str]
    voices: Sequence[CastCharacter] = ()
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
    names = cast.addressees(reader, scene, scene_seats(scene) if seats is None else seats)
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
    own_name = rules_for(reader.campaign).narrator if narrates else reader.member.name
    return [*mine, ("", own_name), *others]


@routes.post("/s/<id:scene_id>/posts")
def post(scene_id: str) -> ResponseReturnValue:
    reader, scene = access.scene(visitor().id, scene_id)
    parent = form_value("reply_to") or None
    character = form_value("insert").partition(" ")[0] or form_value("character")
    submission = Submission(
        _text(), character or None, parent, bool(form_value("attached")), form_value("answers") or None
    )

    def form() -> Form:
        fresh = blank(reader, scene, cast.load_cast(reader))
        replying = load_post(reader, access.post_in(reader, parent).id) if parent else None
        return replace(
            fresh,
            character=character,
            parent=replying,
            attached=submission.attached,
            answers=form_value("answers"),
            origin=origin(),
        )

    return _answer(
        reader,
        scene,
        look=lambda: preview(reader, prepare.prepare_post(reader, scene, submission)),
        send=lambda nonce: post_draft(reader, scene, submission, nonce, origin()),
        form=form,
    )


def _edit_form(reader: Reader, scene: Scene, edited: Post) -> Form:
    fresh = blank(reader, scene, cast.load_cast(reader), thread=edited)
    return replace(fresh, action=url_for(".edit", post_id=edited.id), base=history.latest_version(reader, edited))


@routes.get("/p/<id:post_id>/edit")
def editor(post_id: str) -> ResponseReturnValue:
    reader, edited = access.post(visitor().id, post_id)
    scene, source = access.scene_in(reader, edited.scene_id), history.editable(reader, edited).source
    form = replace(_edit_form(reader, scene, edited), text=source)
    return campaign_page("posts/write.html", reader, scene=scene, form=form, editing=load_post(reader, post_id))


@routes.post("/p/<id:post_id>/edit")
def edit(post_id: str) -> ResponseReturnValue:
    reader, edited = access.post(visitor().id, post_id)
    scene = access.scene_in(reader, edited.scene_id)

    def send(nonce: Nonce) -> str:
        edit_post(reader, edited, _text(), nonce, form_value("base") or None)
        return post_id

    return _answer(
        reader,
        scene,
        look=lambda: preview(reader, prepare.prepare_edit(reader, edited, _text()), edited),
        send=send,
        form=lambda: _edit_form(reader, scene, edited),
        editing=post_id,
    )


def origin() -> Origin:
    """The saved draft that this form's text grew from."""
    version = request.form.get("draft_version", type=int)
    if version is not None and not 0 <= version < 2**31 - 1:
        version = None
    return Origin(form_value("draft_id"), version, form_value("thread"))


def _text() -> str:
    """What was typed, with a fix applied or a token added if the button for one was pressed."""
    start, _, rest = form_value("fix").partition(" ")
    end, _, new = rest.partition(" ")
    source = text.unix(form_value("text"), "text")
    if form_flag("insert"):
        return f"{source} [[{form_value('insert').partition(' ')[2]}]]".lstrip(" ")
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
        if form_flag("preview") or form_flag("fix") or form_flag("insert"):
            seen = look()
        else:
            post_id = send(Nonce.of(request.form.get("nonce"), form_value("server_nonce"), form_value("previewed")))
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
        nonce=again.nonce if code == "nonce" else form_value("server_nonce") or again.nonce,
        base=again.base if code == "stale" else form_value("base") or again.base,
    )
    if isinstance(problem, Conflict) and code == "posted":
        # The writer has now been told, so from here on these words are a new draft.
        g.problem = Conflict(f"{problem.message} Sending it again makes a second post.", code=code, post=problem.post)
        again = replace(again, nonce=proof.new_salt(), origin=replace(origin(), id=""))
    return campaign_page(
        "posts/write.html", reader, scene=scene, form=again, editing=editing and load_post(reader, editing)
    )
