from flask import Blueprint, Response, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import character_removal, characters, handovers
from pbp.doors.context import costly, visitor
from pbp.reading import campaigns, sheets
from pbp.reading.characters import in_story, post_counts
from pbp.rules import SYSTEMS
from pbp.web.pages import campaign_page, or_show, ticked, typed

routes = Blueprint("characters", __name__)


def _portrait() -> bytes | None:
    return request.files["portrait"].read() if "portrait" in request.files else None


@routes.get("/c/<id:campaign_id>/characters")
def index(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("characters/index.html", reader, cast=campaigns.cast(reader))


@routes.post("/c/<id:campaign_id>/characters")
@costly
@or_show(index)
def create(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    character = characters.create(reader, typed("name"), typed("description"), portrait=_portrait())
    flash(f"{character.name} is ready to post. Fill in the sheet now, or come back to it later.")
    return redirect(url_for("sheets.edit", character_id=character.id), 303)


@routes.get("/characters/<id:character_id>")
def show(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    system, shown = SYSTEMS[reader.campaign.rules], {}
    if sheets.sees(reader, character):
        sheet = sheets.whole(reader, character)
        shown = {"sheet": sheet, "facts": system.facts(sheet, character.name, reader.campaign.options)}
    return campaign_page(
        "characters/show.html",
        reader,
        character=character,
        cast=campaigns.cast(reader),
        system=system,
        deletable=sheets.keeps(reader, character) and not in_story(character, reader),
        **shown,
    )


def _done(message: str, character_id: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".show", character_id=character_id), 303)


@routes.post("/characters/<id:character_id>")
@costly
@or_show(show)
def change(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    picture, clear = _portrait(), ticked("clear_portrait")
    characters.change(reader, character, typed("name"), typed("description"), portrait=picture, clear_portrait=clear)
    return _done("Saved.", character_id)


@routes.post("/characters/<id:character_id>/retire")
@or_show(show)
def retire(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    characters.retire(reader, character, not ticked("back"))
    return _done(f"{character.name} {'has retired' if character.retired else 'is back'}.", character_id)


@routes.post("/characters/<id:character_id>/hand-over")
@or_show(show)
def hand_over(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    heir, earlier = typed("member") or None, character.member_id
    handovers.hand_over(reader, character, heir, ticked("secrets_follow"))
    if heir == earlier:
        return _done(f"{character.name}’s past secrets have followed.", character_id)
    return _done(f"{character.name} has changed hands.", character_id)


@routes.post("/characters/<id:character_id>/delete")
@or_show(show)
def delete(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    name = character.name
    character_removal.delete_character(reader, character)
    flash(f"{name} is deleted.")
    return redirect(url_for(".index", campaign_id=reader.campaign.id), 303)


@routes.get("/characters/<id:character_id>/merge")
def merge_form(character_id: str) -> ResponseReturnValue:
    """Asks which character to keep and, once `into` names one, says what merging would do."""
    reader, character = access.character(visitor().id, character_id)
    access.ensure_gm(reader)
    into = request.values.get("into", "")
    return campaign_page(
        "characters/merge.html",
        reader,
        character=character,
        kept=access.character_in(reader, into) if into and into != character.id else None,
        cast=campaigns.cast(reader),
        counts=post_counts(reader),
        system=SYSTEMS[reader.campaign.rules],
    )


@routes.post("/characters/<id:character_id>/merge")
@or_show(merge_form)
def merge(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    kept = access.character_in(reader, typed("into"))
    character_removal.merge(reader, character, kept)
    return _done("The two are one character now, with this sheet.", kept.id)


@routes.get("/images/<id:image_id>")
def image(image_id: str) -> ResponseReturnValue:
    kept = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(access.image(visitor().id, image_id).webp, mimetype="image/webp", headers=kept)
