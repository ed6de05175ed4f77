"""What stands between the network and every view: proxies, sizes, rates, cookies and headers."""

from collections.abc import Iterable
from ipaddress import ip_network
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, current_app, g, request
from flask.sessions import SecureCookieSessionInterface
from flask_compress import Compress
from flask_limiter import Limiter
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import BaseConverter, IntegerConverter

from pbp.access import ID
from pbp.config import Settings, is_loopback
from pbp.errors import Forbidden, Missing
from pbp.http import assets, bodies, fair_queue, problems
from pbp.http.context import settings

# The longest post, in a script that takes 12 bytes a character once it is percent-encoded, fits twice over.
LARGEST_BODY = 1_500_000
LARGEST_UPLOAD = 20_000_000
WRITES_A_MINUTE = "600/minute"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "font-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def address() -> str:
    """The client, for counting. One IPv6 customer has a whole /64."""
    host = request.remote_addr or "unknown"
    try:
        return str(ip_network(f"{host}/64", strict=False)) if ":" in host and "." not in host else host
    except ValueError:
        return host[:64]


def throttled_address() -> str | None:
    return address() if settings().rate_limits else None


class IdConverter(BaseConverter):
    regex = ID.pattern


class SeqConverter(IntegerConverter):
    regex = r"[0-9]{1,9}"


class Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or (settings().public_url or "").startswith("https:")


def behind_proxies(app: WSGIApplication, proxies: int | None) -> WSGIApplication:
    """Unless told how many proxies there are, believes forwarding headers only from this machine."""
    hops = 1 if proxies is None else proxies
    forwarded = ProxyFix(app, x_for=hops, x_proto=min(hops, 1), x_host=min(hops, 1))

    def handle(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        proxied = "HTTP_X_FORWARDED_FOR" in environ or "HTTP_X_FORWARDED_PROTO" in environ
        trusted = proxied and (proxies is not None or is_loopback(environ.get("REMOTE_ADDR") or "localhost"))
        return (forwarded if trusted else app)(environ, start_response)

    return handle


def install(app: Flask, config: Settings) -> None:
    app.wsgi_app = behind_proxies(app.wsgi_app, config.proxies)  # type: ignore[assignment]
    app.session_interface = Sessions()
    app.url_map.converters.update(id=IdConverter, seq=SeqConverter)
    app.config.update(
        MAX_CONTENT_LENGTH=LARGEST_BODY,
        MAX_FORM_MEMORY_SIZE=LARGEST_BODY,
        SESSION_COOKIE_NAME="pbp_demo" if config.demo else "pbp",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
    )
    Compress(app)
    app.before_request(_admit)
    app.after_request(_harden)
    app.teardown_appcontext(problems.let_go)


def limit_rates(app: Flask) -> None:
    """Call after the doors are installed, so that a visitor is known and counted apart from their neighbours."""
    fair_queue.install(app, _person)
    limiter = Limiter(
        _person,
        app=app,
        application_limits=[WRITES_A_MINUTE],
        application_limits_exempt_when=lambda: request.method in ("GET", "HEAD"),
        application_limits_cost=lambda: getattr(app.view_functions.get(request.endpoint or ""), "cost", 1),
        storage_uri="memory://",
    )
    app.extensions["pbp.limiter"] = limiter


def _person() -> str:
    return str(g.visitor.id) if g.get("visitor") else address()


def _admit() -> None:
    if settings().demo and not (
        is_loopback(request.remote_addr or "") and is_loopback(request.host.rpartition(":")[0] or request.host)
    ):
        raise Forbidden("The demo signs anybody in, so it answers only on this machine.")
    if b"%00" in request.query_string:
        raise Missing
    if request.mimetype == "multipart/form-data":
        allowance = getattr(current_app.view_functions.get(request.endpoint or ""), "largest_upload", int)
        request.max_content_length = max(LARGEST_UPLOAD, allowance())
    if request.method not in ("GET", "HEAD"):
        bodies.receive(throttled_address())


def _harden(response: Response) -> Response:
    if assets.is_one(response):
        return assets.slim(response)
    response.headers.extend(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response
