from flask import Blueprint, Response, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.campaigns import cast
from pbp.characters import sheets
from pbp.characters.commands import change_character, create_character, retire_character
from pbp.characters.queries import is_in_story, post_counts
from pbp.deletion import characters
from pbp.http.context import costly, visitor
from pbp.members import handovers
from pbp.rules import rules_for
from pbp.web.pages import campaign_page, form_flag, form_value, or_show

routes = Blueprint("characters", __name__)


def _portrait() -> bytes | None:
    return request.files["portrait"].read() if "portrait" in request.files else None


@routes.get("/c/<id:campaign_id>/characters")
def index(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("characters/index.html", reader, cast=cast.load_cast(reader))


@routes.post("/c/<id:campaign_id>/characters")
@costly
@or_show(index)
def create(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    character = create_character(reader, form_value("name"), form_value("description"), portrait=_portrait())
    flash(f"{character.name} is ready to post. Fill in the sheet now, or come back to it later.")
    return redirect(url_for("sheets.edit", character_id=character.id), 303)


@routes.get("/characters/<id:character_id>")
def show(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    system, shown = rules_for(reader.campaign), {}
    if sheets.sees(reader, character):
        sheet = sheets.whole(reader, character)
        shown = {"sheet": sheet, "facts": system.facts(sheet, character.name, reader.campaign.options)}
    return campaign_page(
        "characters/show.html",
        reader,
        character=character,
        cast=cast.load_cast(reader),
        system=system,
        deletable=sheets.keeps(reader, character) and not is_in_story(character, reader),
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
    picture, clear = _portrait(), form_flag("clear_portrait")
    change_character(
        reader, character, form_value("name"), form_value("description"), portrait=picture, clear_portrait=clear
    )
    return _done("Saved.", character_id)


@routes.post("/characters/<id:character_id>/retire")
@or_show(show)
def retire(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    retire_character(reader, character, not form_flag("back"))
    return _done(f"{character.name} {'has retired' if character.retired else 'is back'}.", character_id)


@routes.post("/characters/<id:character_id>/hand-over")
@or_show(show)
def hand_over(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    heir, earlier = form_value("member") or None, character.member_id
    handovers.hand_over(reader, character, heir, form_flag("secrets_follow"))
    if heir == earlier:
        return _done(f"{character.name}’s past secrets have followed.", character_id)
    return _done(f"{character.name} has changed hands.", character_id)


@routes.post("/characters/<id:character_id>/delete")
@or_show(show)
def delete(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    name = character.name
    characters.delete_character(reader, character)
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
        cast=cast.load_cast(reader),
        counts=post_counts(reader),
        system=rules_for(reader.campaign),
    )


@routes.post("/characters/<id:character_id>/merge")
@or_show(merge_form)
def merge(character_id: str) -> ResponseReturnValue:
    reader, character = access.character(visitor().id, character_id)
    kept = access.character_in(reader, form_value("into"))
    characters.merge_character(reader, character, kept)
    return _done("The two are one character now, with this sheet.", kept.id)


@routes.get("/images/<id:image_id>")
def image(image_id: str) -> ResponseReturnValue:
    kept = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(access.image(visitor().id, image_id).webp, mimetype="image/webp", headers=kept)
