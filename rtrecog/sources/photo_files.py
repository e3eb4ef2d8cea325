"""Opening a picture's file with Pillow, or saying why that cannot be done."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, TiffImagePlugin

from rtrecog.errors import UserError
from rtrecog.sources.signatures import ACCEPTED, picture_format

TURNED = re.compile(rb"\0\0\0\x09(irot[\x01-\x03]|imir)")
CODED_COLOURS = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Damage that shows only when the pixels are read, inside the block, is explained too."""
    format = picture_format(path)
    try:
        if format is None:
            path.open("rb").close()  # for the reason, if it is missing or forbidden
            raise UserError(f"{path} is not a picture, or is damaged. {ACCEPTED}")
        if format == "RAW":
            raise _undeveloped(path)
        if format == "HEIF":
            _register_heif(path)
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=[format]) as photo:
            if isinstance(photo, TiffImagePlugin.TiffImageFile) and _is_raw(photo):
                raise _undeveloped(path)
            if format in ("HEIF", "AVIF"):
                _read_boxes(photo, path.read_bytes())
            yield photo
    except Image.DecompressionBombError as error:
        raise UserError(f"{path} has more than 178 million pixels. Make it smaller.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise UserError(f"Cannot read {path}: {cause}. Check the file, or leave it out.") from error


def _register_heif(path: Path) -> None:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        raise UserError(f"{path} is a HEIC photo. To read it, install rtrecog's `heic` extra.") from None
    register_heif_opener()


def _is_raw(photo: TiffImagePlugin.TiffImageFile) -> bool:
    """Most RAW files are TIFFs that begin with a preview, which is all that Pillow would read."""
    return ExifTags.Base.DNGVersion in photo.tag_v2 or photo.tag_v2.get(ExifTags.Base.NewSubfileType) == 1


def _undeveloped(path: Path) -> UserError:
    return UserError(f"{path} is a camera's RAW file. Export it as a JPEG, and give that.")


def _read_boxes(photo: Image.Image, data: bytes) -> None:
    """What the plug-ins pass over: colours that are given by number, and a turn that only EXIF has."""
    if coded := CODED_COLOURS.search(data):
        photo.info["colour_codes"] = ord(coded[1]), ord(coded[2])
    if (orientation := photo.info.get("original_orientation")) and not TURNED.search(data):
        photo.getexif()[ExifTags.Base.Orientation] = orientation
