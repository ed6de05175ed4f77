"""Serves pictures and portraits, for the pages and the API alike."""

from flask import Response, request

from pbp.http.context import visitor
from pbp.models import Image, Picture
from pbp.posts.pictures import StoredImage, find_image

ADDRESS = "/pictures/<id:picture_id>"


def send_picture(address: str) -> Response:
    """Serves a picture, given the end of its address: its id, and perhaps a hyphen and its size."""
    picture_id = address.partition("-")[0]
    # A browser must ask again each time, because the picture's post may have been hidden since.
    return _send_image(Picture, picture_id, "private, no-cache")


def send_portrait(image_id: str) -> Response:
    """Serves a portrait. A browser may keep it for good, because a new portrait gets a new id."""
    return _send_image(Image, image_id, "private, max-age=31536000, immutable")


def _send_image(model: type[StoredImage], image_id: str, cache_control: str) -> Response:
    """Serves an image to a visitor who may see it. Its bytes are left out if the browser has them."""
    image = find_image(visitor().id, model, image_id)
    if request.if_none_match.contains_weak(image.id):
        response = Response(status=304, mimetype="image/webp")
    else:
        response = Response(image.webp, mimetype="image/webp")
    response.headers["Cache-Control"] = cache_control
    response.set_etag(image.id)
    return response
