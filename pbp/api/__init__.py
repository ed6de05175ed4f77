"""The JSON API. It calls the same actions and reads as the pages."""

from flask import Flask, g, request
from flask_smorest import Api

from pbp.accounts.queries import credential_holder
from pbp.http.context import blueprints, is_api
from pbp.http.problems import HttpProblem

PREFIX = "/api/v1"


def install(app: Flask) -> None:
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
    app.before_request(_gate)


def _gate() -> None:
    """Cookies count for nothing here, so there is no request to forge."""
    if is_api() and request.path != f"{PREFIX}/openapi.json":
        bearer = request.authorization
        g.visitor = credential_holder("api", bearer.token or "") if bearer and bearer.type == "bearer" else None
        if g.visitor is None:
            raise HttpProblem(401, "Send an API token as “Authorization: Bearer TOKEN”.")
