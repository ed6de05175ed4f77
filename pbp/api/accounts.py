"""API routes for the caller's own account."""

from typing import Any

from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pbp.accounts.commands import rename_account
from pbp.accounts.queries import Visitor
from pbp.http.context import costly, visitor
from pbp.models import User

routes = Blueprint("Account", __name__)


class AccountSchema(Schema):
    """An account's name."""

    name = fields.String(required=True)


@routes.get("/account")
@routes.response(200, AccountSchema)
def show() -> Visitor:
    """Your account"""
    return visitor()


@routes.patch("/account")
@costly
@routes.arguments(AccountSchema)
@routes.response(200, AccountSchema)
def rename(body: dict[str, Any]) -> User:
    """Change the name that you sign in with, and that your campaigns know you by"""
    return rename_account(visitor(), body["name"])
