from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access, dice
from pbp.actions import desk, rulings, secrets
from pbp.actions.posts import Nonce
from pbp.doors import streams
from pbp.doors.context import visitor
from pbp.reading import amendments, rolls
from pbp.reading.story import story
from pbp.web.pages import campaign_page, or_show, typed
from pbp.web.posts import back_to

routes = Blueprint("rolls", __name__)
ROLL = "/c/<id:campaign_id>/rolls/<seq:seq>"


@routes.get("/c/<id:campaign_id>/ledger")
def ledger(campaign_id: str) -> ResponseReturnValue:
    return streams.ledger(access.campaign(visitor().id, campaign_id))


@routes.get(ROLL)
def show(campaign_id: str, seq: int) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    roll = access.roll(reader, seq)
    line = rolls.line(reader, roll)
    return campaign_page(
        "rolls/show.html",
        reader,
        roll=roll,
        line=line,
        story=None if roll.secrecy == "opposed" else story(reader, line),
        sealed=line.post and rolls.is_sealed(roll, line.post),
        aids=amendments.aids(reader, roll),
        quick={
            "advantage": dice.advantage(roll.expression, "kh"),
            "disadvantage": dice.advantage(roll.expression, "kl"),
        },
    )


@routes.post(f"{ROLL}/<any(void, amend, reveal, narrate, flag):deed>")
@or_show(show)
def rule(campaign_id: str, seq: int, deed: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    roll, reason = access.roll(reader, seq), typed("reason")
    if deed == "narrate":
        return back_to(rulings.narrate(reader, roll, typed("text"), Nonce.of(None, typed("server_nonce"))))
    if deed == "void":
        rulings.void(reader, roll, reason)
    elif deed == "amend":
        rulings.amend(reader, roll, typed("token"), reason, request.form.get("seen", type=int))
    elif deed == "reveal":
        secrets.reveal_roll(reader, roll, reason)
    else:
        desk.request(reader, roll, typed("kind"), reason)
        flash("It is on the GMs’ desk.")
    return redirect(url_for(".show", campaign_id=campaign_id, seq=seq), 303)
