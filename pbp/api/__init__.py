"""The JSON API. It calls the same commands and queries as the pages.

A view's docstring is its summary in the OpenAPI document, where a schema is named after its class, less `Schema`.
"""

from flask import Flask, g, request
from flask_smorest import Api

from pbp.accounts.queries import credential_holder
from pbp.http.context import blueprints, is_api
from pbp.http.problems import HttpProblem

PREFIX = "/api/v1"


def install(app: Flask) -> None:
    """Adds the API's routes and its OpenAPI document to the application."""
    app.config.update(
        API_TITLE="pbp",
        API_VERSION="1",
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX=PREFIX,
        API_SPEC_OPTIONS={"security": [{"token": []}]},
    )
    api = Api(app)
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for routes in blueprints(__name__):
        api.register_blueprint(routes, url_prefix=PREFIX)
    app.before_request(_require_token)


def _require_token() -> None:
    """Signs an API request in by its bearer token, or refuses it.

    Cookies count for nothing here, so there is no request to forge.
    """
    if not is_api() or request.path == f"{PREFIX}/openapi.json":
        return
    authorization = request.authorization
    g.visitor = None
    if authorization and authorization.type == "bearer":
        g.visitor = credential_holder("api", authorization.token or "")
    if g.visitor is None:
        raise HttpProblem(401, "Send an API token as “Authorization: Bearer TOKEN”.")
