"""Reading photos as phones, cameras and editors save them."""

import re
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.errors import UserError
from rtrecog.names import is_wanted
from rtrecog.sources.contents import is_picture
from rtrecog.sources.signatures import picture_format
from rtrecog.views import View

if TYPE_CHECKING:
    from PIL.Image import Image as Photo

type AnyPicture = str | PathLike[str] | Photo | Image
"""A photo's path, a PIL image, or a uint8 array in OpenCV's order: grey, BGR or BGRA."""

BEHIND_TRANSPARENT = 128
STRIP = 256  # rows

__all__ = ["AnyPicture", "as_view", "is_picture", "natural_order", "pictures_in", "read_picture"]


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A sort key that puts `frame2` before `frame10`."""
    parts = re.split(r"(\d+)", str(path).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(path)


def pictures_in(folder: Path) -> list[Path]:
    """The pictures directly in a folder, in natural order; hidden files do not count."""
    files = (path for path in folder.iterdir() if is_wanted(path.name) and path.is_file())
    return sorted((path for path in files if picture_format(path) or is_picture(path)), key=natural_order)


def read_picture(path: Path, least_side: int | None = None) -> View:
    """The picture, upright and in 8-bit sRGB, as BGR. Any transparency becomes the mask.

    With `least_side`, a large one may come back smaller, which takes less time and memory.
    """
    from rtrecog.sources.photo_files import opened  # only now, to keep Pillow out of start-up

    with opened(path) as photo:
        if least_side:
            photo.draft(None, (least_side, least_side))
        view = _as_view(photo, max(1, min(photo.size) // (2 * least_side)) if least_side else 1)
    if view.mask is not None and not view.mask.any():
        raise UserError(f"{path} is transparent all over. Save it again with the object opaque.")
    return view


def as_view(picture: AnyPicture) -> View:
    """Any picture in 8-bit BGR, upright, with its transparency for a mask."""
    if isinstance(picture, str | PathLike):
        return read_picture(Path(picture))
    if isinstance(picture, np.ndarray):
        channels = picture.shape[2:]
        if (
            picture.dtype == np.uint8
            and picture.size
            and picture.ndim in (2, 3)
            and channels in ((), (1,), (3,), (4,))
        ):
            return _from_pixels(picture)
        found = f"{picture.dtype} {picture.shape}"
    else:
        from PIL import Image

        if isinstance(picture, Image.Image):
            return _as_view(picture)
        found = type(picture).__name__
    raise ValueError(
        f"A picture must be a path, a PIL image, or a uint8 BGR, BGRA or grey array, not {found}."
    )


def _as_view(photo: Photo, shrink: int = 1) -> View:
    from rtrecog.sources.exif import upright

    photo = upright(photo)
    if photo.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white
        return _from_pixels((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.mode == "F":  # grey, mostly from 0 to 1, which it would take for black
        grey = np.asarray(photo)
        return _from_pixels(cv2.convertScaleAbs(grey, alpha=255 if grey.max() <= 2 else 1))
    if not photo.has_transparency_data:
        return View(_in_bgr(photo, shrink))
    photo = photo if photo.mode in ("LA", "RGBA") else photo.convert("RGBA")
    if photo.getextrema()[-1] == (255, 255):
        return View(_in_bgr(photo, shrink))
    return _with_alpha(_in_bgr(photo, shrink), np.asarray(photo.getchannel("A").reduce(shrink)))


def _in_bgr(photo: Photo, shrink: int) -> Image:
    """A strip at a time, since Pillow copies whatever it converts or hands over."""
    from rtrecog.sources.colours import in_srgb

    image = np.empty((ceil(photo.height / shrink), ceil(photo.width / shrink), 3), np.uint8)
    for top in range(0, len(image), STRIP):
        strip = photo.crop((0, top * shrink, photo.width, min((top + STRIP) * shrink, photo.height)))
        image[top : top + STRIP] = cv2.cvtColor(np.asarray(in_srgb(strip).reduce(shrink)), cv2.COLOR_RGB2BGR)
    return image


def _from_pixels(pixels: Image) -> View:
    if pixels.shape[2:] != (4,):
        return View(pixels if pixels.shape[2:] == (3,) else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))
    return _with_alpha(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), pixels[..., 3])


def _with_alpha(image: Image, alpha: Mask) -> View:
    opaque = alpha >= 128
    if not opaque.any():  # screen grabbers leave the fourth channel empty
        return View(image, np.zeros(opaque.shape, np.uint8))
    np.copyto(image, BEHIND_TRANSPARENT, where=~opaque[..., None])  # editors leave anything there
    return View(image, None if opaque.all() else opaque.astype(np.uint8) * 255)
