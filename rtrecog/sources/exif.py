"""What a photo's EXIF says. Phones and editors write it badly, which is no reason to refuse the pixels."""

import struct
from contextlib import suppress

from PIL import ExifTags, Image

MALFORMED = (SyntaxError, ValueError, TypeError, KeyError, OSError, struct.error)
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def upright(photo: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also writes the tags again, and fails on any that has the wrong type."""
    photo.load()  # which turns a TIFF, and finds damaged pixels
    turn = None
    with suppress(*MALFORMED):
        turn = TURNS.get(photo.getexif()[ExifTags.Base.Orientation])
    return photo if turn is None else photo.transpose(turn)


def says_adobe_rgb(photo: Image.Image) -> bool:
    """A camera that is set to Adobe RGB embeds no profile, and says so only here."""
    with suppress(*MALFORMED):
        return bool(photo.getexif().get_ifd(ExifTags.IFD.Interop).get(1) == "R03")
    return False
