from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from pbp import access
from pbp.actions import accounts, members, places
from pbp.doors.context import costly, is_local, link, visitor
from pbp.reading import campaigns, invitations
from pbp.reading.accounts import invitation
from pbp.reading.places import one, unclaimed
from pbp.web.gate import public, sign_in
from pbp.web.pages import campaign_page, or_show, page, ticked, typed

routes = Blueprint("members", __name__)
MEMBER = "/c/<id:campaign_id>/members/<id:member_id>"
PLACE = "/c/<id:campaign_id>/places/<id:place_id>"


@routes.get("/c/<id:campaign_id>/members")
def index(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    return campaign_page("campaigns/members.html", reader, members=campaigns.members(reader), places=unclaimed(reader))


def _done(message: str, campaign_id: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".index", campaign_id=campaign_id), 303)


@routes.post(f"{MEMBER}/role")
@or_show(index)
def change_role(campaign_id: str, member_id: str) -> ResponseReturnValue:
    members.change_role(access.campaign(visitor().id, campaign_id), member_id, typed("role"))
    return _done("The role is changed.", campaign_id)


@routes.post(f"{MEMBER}/restraint")
@or_show(index)
def restrain(campaign_id: str, member_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    members.restrain(
        reader, member_id, muted=ticked("muted"), on_approval=ticked("on_approval"), reason=typed("reason")
    )
    return _done("Saved.", campaign_id)


@routes.post(f"{MEMBER}/remove")
@or_show(index)
def remove(campaign_id: str, member_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    members.remove(reader, member_id, typed("reason"))
    if member_id == reader.member.id:
        return redirect("/", 303)
    return _done("They are removed. Their posts and characters stay.", campaign_id)


@routes.post(f"{PLACE}/hand")
@or_show(index)
def hand_place(campaign_id: str, place_id: str) -> ResponseReturnValue:
    places.hand(access.campaign(visitor().id, campaign_id), place_id, typed("member"))
    return _done("The place is theirs, with its posts, characters and secrets.", campaign_id)


@routes.post(f"{PLACE}/invite")
@or_show(index)
def invite_to_place(campaign_id: str, place_id: str) -> ResponseReturnValue:
    members.invite(access.campaign(visitor().id, campaign_id), place_id=place_id)
    return redirect(url_for(".index", campaign_id=campaign_id, _anchor=f"place-{place_id}"), 303)


@routes.post("/c/<id:campaign_id>/leave")
@or_show(index)
def leave(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    members.leave(reader)
    flash(f"You have left {reader.campaign.name}.")
    return redirect("/", 303)


@routes.get("/c/<id:campaign_id>/invites")
def invites(campaign_id: str) -> ResponseReturnValue:
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    return campaign_page("campaigns/invites.html", reader, invites=campaigns.invites(reader), local=is_local(link("/")))


@routes.post("/c/<id:campaign_id>/invites")
@or_show(invites)
def invite(campaign_id: str) -> ResponseReturnValue:
    members.invite(access.campaign(visitor().id, campaign_id), typed("role"), request.form.get("days", 7, int))
    return redirect(url_for(".invites", campaign_id=campaign_id), 303)


@routes.post("/c/<id:campaign_id>/invites/<id:code>/revoke")
def revoke(campaign_id: str, code: str) -> ResponseReturnValue:
    revoked = members.revoke(access.campaign(visitor().id, campaign_id), code)
    flash("That link no longer works.")
    return redirect(url_for(".index" if revoked.place_id else ".invites", campaign_id=campaign_id), 303)


@routes.get("/join/<id:code>")
@public
def invited(code: str) -> ResponseReturnValue:
    found = invitation(code)
    campaign, host = campaigns.invited_to(found)
    place = found.place_id and one(campaign.id, found.place_id)
    member = g.visitor and invitations.holder(found, visitor().id)
    obstacle = member and invitations.obstacle(found, member)
    offer = {"invite": found, "invited_to": campaign, "host": host, "place": place}
    return page("campaigns/join.html", member=member, obstacle=obstacle, **offer)


@routes.post("/join/<id:code>")
@public
@costly
@or_show(invited)
def join(code: str) -> ResponseReturnValue:
    if not g.visitor:
        sign_in(accounts.sign_up(typed("username"), typed("password"), code).id)
    reader = members.accept(visitor(), code)
    return redirect(url_for("campaigns.show", campaign_id=reader.campaign.id), 303)
