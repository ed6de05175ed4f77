"""Re-encodes uploaded pictures, leaving behind their metadata and whatever else the file held."""

from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageOps

from pbp.errors import Refusal

PORTRAIT_SIDE = 256
MAX_SIDE = 2000
MAX_PIXELS = 50_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")


class Encoded(NamedTuple):
    """A WebP file, with its size in pixels."""

    webp: bytes
    width: int
    height: int


def square(upload: bytes) -> Encoded | Refusal:
    """Crops and scales an upload to a square portrait."""

    def crop(whole: Image.Image) -> Image.Image:
        # Faces tend to sit above the middle.
        return ImageOps.fit(whole, (PORTRAIT_SIDE, PORTRAIT_SIDE), centering=(0.5, 0.3))

    return _encode(upload, "portrait", PORTRAIT_SIDE * 2, crop)


def fitted(upload: bytes) -> Encoded | Refusal:
    """Scales an upload down, if need be, so that neither side passes `MAX_SIDE`."""

    def shrink(whole: Image.Image) -> Image.Image:
        whole.thumbnail((MAX_SIDE, MAX_SIDE))
        return whole

    return _encode(upload, "picture", MAX_SIDE, shrink)


def _encode(upload: bytes, field: str, needed: int, resize: Callable[[Image.Image], Image.Image]) -> Encoded | Refusal:
    """Decodes an upload, at no less than `needed` pixels a side, resizes it and saves it as WebP.

    A refusal is returned, because gevent's thread pool would log a raised one as a crash.
    """
    too_large = Refusal(f"That picture has more than {MAX_PIXELS // 10**6} megapixels.", field=field)
    try:
        picture: Image.Image = Image.open(BytesIO(upload), formats=FORMATS)
        picture.draft(None, (needed, needed))
        if picture.width * picture.height > MAX_PIXELS:
            return too_large
        profile = picture.info.get("icc_profile") if picture.mode in ("RGB", "RGBA") else None
        picture = ImageOps.exif_transpose(picture)
        if picture.mode == "I;16":
            # Pillow clips 16-bit greys to white when it converts them.
            picture = picture.point(lambda value: value / 256)
        picture = resize(picture.convert("RGBA"))
    except Image.DecompressionBombError:
        return too_large
    except (OSError, ValueError, SyntaxError):
        return Refusal("That is not a whole JPEG, PNG, WebP, GIF or AVIF picture.", field=field)
    encoded = BytesIO()
    picture.save(encoded, "WEBP", quality=85, icc_profile=profile)
    return Encoded(encoded.getvalue(), *picture.size)
