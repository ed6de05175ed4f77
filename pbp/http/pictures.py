from flask import Response, request

from pbp.http.context import visitor
from pbp.posts import pictures

ADDRESS = "/pictures/<id:picture_id>"


def send(address: str) -> Response:
    """A browser may keep it, but must ask again each time, because its post may have been hidden since."""
    picture = pictures.find_picture(visitor().id, address.partition("-")[0])
    kept = request.if_none_match.contains_weak(picture.id)
    response = Response(None if kept else picture.webp, 304 if kept else 200, mimetype="image/webp")
    response.headers["Cache-Control"] = "private, no-cache"
    response.set_etag(picture.id)
    return response
