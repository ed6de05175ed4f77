"""API routes for export, import, placeholder members, and archiving or deleting a campaign."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from flask_smorest.fields import Upload
from marshmallow import Schema, fields

from pbp import access
from pbp.api.schemas import InviteSchema, listing
from pbp.campaigns.commands import archive_campaign
from pbp.campaigns.placeholders import list_placeholders
from pbp.deletion import campaigns
from pbp.http import files
from pbp.http.context import costly, visitor
from pbp.members import claims, invitations
from pbp.models import Invite
from pbp.models.kinds import TransferState
from pbp.transfer.exporting.book import Edition
from pbp.transfer.importing import jobs, loading
from pbp.transfer.queries import TransferStatus, transfer_status

routes = Blueprint("Moving", __name__)
CAMPAIGN = "/campaigns/<id:campaign_id>"
IMPORT = "/imports/<id:import_id>"
FILE = {"type": "string", "format": "binary"}


class BookOptions(Schema):
    """What the book includes."""

    ooc = fields.Boolean(load_default=False)
    dice = fields.Boolean(load_default=True)
    secrets = fields.Boolean(load_default=False, metadata={"description": "Include the secrets that you can read."})


class Archiving(Schema):
    """Whether a campaign is archived."""

    archived = fields.Boolean(required=True)


class Deletion(Schema):
    """The confirmation that deleting a campaign needs."""

    name = fields.String(required=True, metadata={"description": "The campaign's name, to show that you mean it."})


class ImportFiles(Schema):
    """The files to import."""

    files = fields.List(Upload())


class ImportSchema(Schema):
    """An import, and how far it has got."""

    id = fields.String()
    state = fields.String(metadata={"enum": [state.value for state in TransferState]})
    step = fields.String()
    percent = fields.Integer()
    summary = fields.Dict()
    message = fields.String()
    campaign = fields.String(allow_none=True)


class ImportChoicesSchema(Schema):
    """What to call an imported campaign, its rules, and which scenes are private."""

    name = fields.String()
    rules = fields.String()
    private = fields.List(
        fields.String(), metadata={"description": "Ids of scenes, from the summary. Their threads follow."}
    )


class PlaceSchema(Schema):
    """A placeholder member: an imported speaker whom nobody has claimed."""

    id = fields.String(attribute="member.id")
    name = fields.String(attribute="member.name")
    role = fields.String(attribute="member.role")
    characters = fields.List(fields.String())


class Heir(Schema):
    """The member who takes over from a placeholder member."""

    member = fields.String(required=True)


@routes.get(f"{CAMPAIGN}/export")
@routes.response(200, FILE, content_type="application/zip")
def export(campaign_id: str) -> Response:
    """The archive: all of the campaign for a GM, and for anybody else what they can see"""
    return files.archive(access.campaign(visitor().id, campaign_id))


@routes.get(f"{CAMPAIGN}/book")
@routes.arguments(BookOptions, location="query")
@routes.response(200, FILE, content_type="text/html")
def book(query: dict[str, Any], campaign_id: str) -> Response:
    """The story as one HTML file"""
    return files.book(access.campaign(visitor().id, campaign_id), Edition(**query))


@routes.put(f"{CAMPAIGN}/archived")
@routes.arguments(Archiving)
@routes.response(204)
def archive(body: dict[str, Any], campaign_id: str) -> None:
    """Make a campaign that you own read-only, or bring it back into play"""
    archive_campaign(access.campaign(visitor().id, campaign_id), **body)


@routes.post(f"{CAMPAIGN}/delete")
@routes.arguments(Deletion)
@routes.response(204)
def delete(body: dict[str, Any], campaign_id: str) -> None:
    """Delete a campaign that you own, for everybody and for good"""
    campaigns.delete_campaign(access.campaign(visitor().id, campaign_id), **body)


@routes.post("/imports")
@costly
@files.takes_imports
@routes.arguments(ImportFiles, location="files")
@routes.response(202, ImportSchema)
def upload(_files: dict[str, Any]) -> TransferStatus:
    """Start reading an archive, or a chat's files, loose or zipped. Nothing is written until you confirm"""
    return transfer_status(visitor().id, files.start_import())


@routes.get(IMPORT)
@routes.response(200, ImportSchema)
def show(import_id: str) -> TransferStatus:
    """How your import is getting on"""
    return transfer_status(visitor().id, import_id)


@routes.post(f"{IMPORT}/confirm")
@routes.arguments(ImportChoicesSchema)
@routes.response(202, ImportSchema)
def confirm(body: dict[str, Any], import_id: str) -> TransferStatus:
    """Write an import that is ready"""
    jobs.confirm(visitor().id, import_id, loading.ImportOptions(**body))
    return transfer_status(visitor().id, import_id)


@routes.delete(IMPORT)
@routes.response(204)
def cancel(import_id: str) -> None:
    """Cancel an import, and keep nothing of it"""
    jobs.cancel(visitor().id, import_id)


@routes.get(f"{CAMPAIGN}/places")
@routes.response(200, listing("places", PlaceSchema))
def placeholders(campaign_id: str) -> dict[str, Any]:
    """The placeholder members: imported speakers whom nobody has claimed"""
    reader = access.campaign(visitor().id, campaign_id)
    access.ensure_gm(reader)
    return {"places": list_placeholders(reader)}


@routes.post(f"{CAMPAIGN}/places/<id:placeholder_id>/hand")
@routes.arguments(Heir)
@routes.response(204)
def give_placeholder(body: dict[str, Any], campaign_id: str, placeholder_id: str) -> None:
    """Give a member a placeholder's posts, characters and secrets, for good"""
    claims.give_placeholder(access.campaign(visitor().id, campaign_id), placeholder_id, body["member"])


@routes.post(f"{CAMPAIGN}/places/<id:placeholder_id>/invite")
@routes.response(201, InviteSchema)
def invite_to_placeholder(campaign_id: str, placeholder_id: str) -> Invite:
    """Make a link that gives a placeholder to the first person who uses it"""
    return invitations.invite(access.campaign(visitor().id, campaign_id), placeholder_id=placeholder_id)
