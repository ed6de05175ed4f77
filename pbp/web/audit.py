"""The roll audit, and what a browser asks for as a witness."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.doors import downloads
from pbp.doors.context import visitor
from pbp.errors import Refusal
from pbp.reading import audit, campaigns, witness
from pbp.reading.fairness import fairness
from pbp.web.pages import campaign_page

routes = Blueprint("audit", __name__, url_prefix="/c/<id:campaign_id>")


def _seq(text: str) -> int:
    return min(max(int(text), 0), 2**30)


@routes.get("/rolls")
def index(campaign_id: str) -> ResponseReturnValue:
    reader, args = access.campaign(visitor().id, campaign_id), request.args
    try:
        page = audit.page(reader, audit.conditions(args), args.get("before", type=_seq), args.get("after", type=_seq))
    except Refusal as refusal:
        g.problem, page = refusal, None
    chosen = {name: args[name] for name in audit.FILTERS if args.get(name)}
    return campaign_page(
        "rolls/index.html",
        reader,
        page=page,
        chosen=chosen,
        query=chosen | ({"zone": args["zone"]} if args.get("zone") else {}),
        members=audit.rollers(reader),
        characters=campaigns.cast(reader).parts,
        outcomes=audit.outcomes(reader),
        states=[{"id": state, "name": name} for state, (name, _) in audit.STATES.items()],
    )


@routes.get("/rolls.csv")
def spreadsheet(campaign_id: str) -> ResponseReturnValue:
    return downloads.rolls(access.campaign(visitor().id, campaign_id), audit.conditions(request.args))


@routes.get("/fairness")
def fair(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("rolls/fairness.html", reader, fairness=fairness(reader))


@routes.get("/ledger/head")
def head(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return witness.testimony(reader, request.args.getlist("roll", _seq), request.args.getlist("nonce"))


@routes.get("/ledger/chain")
def chain(campaign_id: str) -> ResponseReturnValue:
    reader, args = access.campaign(visitor().id, campaign_id), request.args
    return witness.stretch(reader, args.get("after", 0, _seq), args.get("to", 0, _seq), "bodies" in args)
