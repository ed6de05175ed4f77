"""Turns an uploaded picture into a small square, leaving behind its metadata and whatever else the file held."""

from io import BytesIO

from PIL import Image, ImageOps

from pbp.errors import Refusal

SIZE = 256
MOST_PIXELS = 50_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")


def square(upload: bytes) -> bytes | Refusal:
    """Returns its refusal, because gevent's thread pool would log a raised one as a crash."""
    too_large = Refusal(f"That picture has more than {MOST_PIXELS // 10**6} megapixels.", field="portrait")
    try:
        picture: Image.Image = Image.open(BytesIO(upload), formats=FORMATS)
        picture.draft(None, (SIZE * 2, SIZE * 2))
        if picture.width * picture.height > MOST_PIXELS:
            return too_large
        profile = picture.info.get("icc_profile") if picture.mode in ("RGB", "RGBA") else None
        picture = ImageOps.exif_transpose(picture)
        if picture.mode == "I;16":
            # Pillow clips 16-bit greys to white when it converts them.
            picture = picture.point(lambda value: value / 256)
        # Faces tend to sit above the middle.
        picture = ImageOps.fit(picture.convert("RGBA"), (SIZE, SIZE), centering=(0.5, 0.3))
    except Image.DecompressionBombError:
        return too_large
    except (OSError, ValueError, SyntaxError):
        return Refusal("That is not a whole JPEG, PNG, WebP, GIF or AVIF picture.", field="portrait")
    encoded = BytesIO()
    picture.save(encoded, "WEBP", quality=85, icc_profile=profile)
    return encoded.getvalue()
