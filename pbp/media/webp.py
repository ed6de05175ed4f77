"""Re-encodes uploaded pictures, leaving behind their metadata and whatever else the file held."""

from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageOps

from pbp.errors import Refusal

SIZE = 256
LONGEST_SIDE = 2000
MAX_PIXELS = 50_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")


class Encoded(NamedTuple):
    webp: bytes
    width: int
    height: int


def square(upload: bytes) -> bytes | Refusal:
    # Faces tend to sit above the middle.
    done = _encode(upload, "portrait", SIZE * 2, lambda whole: ImageOps.fit(whole, (SIZE, SIZE), centering=(0.5, 0.3)))
    return done if isinstance(done, Refusal) else done.webp


def fitted(upload: bytes) -> Encoded | Refusal:
    def shrink(whole: Image.Image) -> Image.Image:
        whole.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        return whole

    return _encode(upload, "picture", LONGEST_SIDE, shrink)


def _encode(upload: bytes, field: str, needed: int, resize: Callable[[Image.Image], Image.Image]) -> Encoded | Refusal:
    """Returns its refusal, because gevent's thread pool would log a raised one as a crash."""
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
