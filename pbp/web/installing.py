"""What lets a browser install the site as an app."""

from flask import Blueprint, Response, json, url_for

from pbp.config import PACKAGE
from pbp.web.gate import public

routes = Blueprint("installing", __name__)


@routes.get("/manifest.webmanifest")
@public
def manifest() -> Response:
    """Sends the web app manifest, with the app's name, icons and colours."""
    icons = [
        {"src": url_for("static", filename=f"icons/{size}.png"), "sizes": f"{size}x{size}", "purpose": purpose}
        for size in (192, 512)
        for purpose in ("any", "maskable")
    ]
    home = url_for("campaigns.home")
    app = {"id": home, "name": "pbp", "start_url": home, "scope": home, "display": "standalone", "icons": icons}
    colours = {"background_color": "#fbf8f2", "theme_color": "#f2ede2"}
    return Response(json.dumps(app | colours), mimetype="application/manifest+json")


@routes.get("/service-worker.js")
@public
def service_worker() -> Response:
    """Sends the service worker's script.

    Served from the root, because a worker's address must never change and sets its scope.
    """
    source = (PACKAGE / "static/js/service-worker.js").read_text(encoding="utf-8")
    icons = json.dumps(url_for("static", filename="icons"))
    return Response(f"const ICONS = {icons};\n{source}", mimetype="text/javascript")
