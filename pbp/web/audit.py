"""The roll audit, and what a browser asks for as a witness."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.audit import filters, witness
from pbp.audit.fairness import fairness
from pbp.campaigns import cast
from pbp.errors import Refusal
from pbp.http import downloads
from pbp.http.context import visitor
from pbp.web.pages import campaign_page

routes = Blueprint("audit", __name__, url_prefix="/c/<id:campaign_id>")


def _seq(text: str) -> int:
    return min(max(int(text), 0), 2**30)


@routes.get("/rolls")
def index(campaign_id: str) -> ResponseReturnValue:
    reader, args = access.campaign(visitor().id, campaign_id), request.args
    try:
        page = filters.page(
            reader, filters.conditions(args), args.get("before", type=_seq), args.get("after", type=_seq)
        )
    except Refusal as refusal:
        g.problem, page = refusal, None
    chosen = {name: args[name] for name in filters.FILTERS if args.get(name)}
    return campaign_page(
        "audit/index.html",
        reader,
        page=page,
        chosen=chosen,
        query=chosen | ({"zone": args["zone"]} if args.get("zone") else {}),
        members=filters.rollers(reader),
        characters=cast.load_cast(reader).parts,
        outcomes=filters.outcomes(reader),
        states=[{"id": state, "name": name} for state, (name, _) in filters.STATES.items()],
    )


@routes.get("/rolls.csv")
def spreadsheet(campaign_id: str) -> ResponseReturnValue:
    return downloads.rolls(access.campaign(visitor().id, campaign_id), filters.conditions(request.args))


@routes.get("/fairness")
def fair(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("audit/fairness.html", reader, fairness=fairness(reader))


@routes.get("/ledger/head")
def head(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return witness.testimony(reader, request.args.getlist("roll", _seq), request.args.getlist("nonce"))


@routes.get("/ledger/chain")
def chain(campaign_id: str) -> ResponseReturnValue:
    reader, args = access.campaign(visitor().id, campaign_id), request.args
    return witness.stretch(reader, args.get("after", 0, _seq), args.get("to", 0, _seq), "bodies" in args)
