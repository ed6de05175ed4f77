from typing import Any

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.campaigns import cast
from pbp.errors import Refusal
from pbp.http.context import visitor
from pbp.search.queries import search_posts
from pbp.web.pages import campaign_page

routes = Blueprint("search", __name__)


@routes.get("/c/<id:campaign_id>/search")
def find(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    asked: dict[str, Any] = {name: value for name in ("q", "speaker", "scene") if (value := request.args.get(name))}
    asked |= {"rolls": True} if request.args.get("rolls") else {}
    try:
        results = search_posts(reader, **asked, before=request.args.get("before", ""))
    except Refusal as refusal:
        g.problem, results = refusal, None
    return campaign_page("search/results.html", reader, asked=asked, results=results, cast=cast.load_cast(reader))
