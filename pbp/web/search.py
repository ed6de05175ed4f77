"""The search page."""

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
    """Shows the search form, and the posts that match it."""
    reader = access.campaign(visitor().id, campaign_id)
    query: dict[str, Any] = {name: request.args[name] for name in ("q", "speaker", "scene") if request.args.get(name)}
    if request.args.get("rolls"):
        query["rolls"] = True
    try:
        results = search_posts(reader, **query, before=request.args.get("before", ""))
    except Refusal as refusal:
        g.problem = refusal
        results = None
    return campaign_page("search/results.html", reader, query=query, results=results, cast=cast.load_cast(reader))
