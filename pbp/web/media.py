from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.http.context import costly, visitor
from pbp.http.pictures import ADDRESS, send
from pbp.media import pictures
from pbp.web.pages import campaign_page, form_value, or_show

routes = Blueprint("pictures", __name__)


@routes.get("/c/<id:campaign_id>/pictures")
def new(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_player(reader)
    return campaign_page("media/picture.html", reader)


@routes.post("/c/<id:campaign_id>/pictures")
@costly
@or_show(new)
def upload(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    file = request.files["picture"].read() if "picture" in request.files else b""
    return campaign_page("media/picture.html", reader, picture=pictures.upload(reader, file, form_value("alt")))


@routes.get(ADDRESS)
def show(picture_id: str) -> ResponseReturnValue:
    return send(picture_id)
