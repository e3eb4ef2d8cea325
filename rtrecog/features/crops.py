"""The square of a picture that features are taken from."""

from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.views import View

SIDE = 160
PHOTO_SIDE = 224  # for a picture without a mask, whose object seldom fills it
MARGIN = 1.15  # the square's side over the object's longer side


class Crop(NamedTuple):
    """A square picture with the object in the middle, and the object's mask where that is known."""

    image: Image
    mask: Mask | None = None

    @property
    def box(self) -> Floats:
        """x, y, width and height of the object; without a mask, of the whole square."""
        return np.array(Box.of(self.image) if self.mask is None else cv2.boundingRect(self.mask), np.float32)

    def at(self, side: int) -> "Crop":
        mask = None if self.mask is None else cv2.resize(self.mask, (side, side))
        return Crop(cv2.resize(self.image, (side, side)), mask)


def square_around(box: Box) -> Box:
    side = max(box.width, box.height, 4) * MARGIN
    return Box.around(box.centre, side, side)


def cut(
    picture: Image | Mask, place: Box, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE
) -> Image:
    """The part of `picture` at `place`, at `size`; `border` fills what lies outside the picture."""
    inside = place.within(Box.of(picture))
    across, down = size[0] / place.width, size[1] / place.height
    left, top = int((inside.x - place.x) * across), int((inside.y - place.y) * down)
    width = min(size[0] - left, max(1, round(inside.width * across)))
    height = min(size[1] - top, max(1, round(inside.height * down)))
    part = shrunk(picture[inside.slices], (width, height))
    return cv2.copyMakeBorder(part, top, size[1] - top - height, left, size[0] - left - width, border)


def shrunk(picture: Image | Mask, size: tuple[int, int]) -> Image:
    """Resize by halvings: nearly as smooth as INTER_AREA, and its cost does not grow with the picture."""
    factor = 4 if picture.shape[1] > 4 * size[0] else 2 if picture.shape[1] > 2 * size[0] else 1
    while factor:
        picture = cv2.resize(picture, (size[0] * factor, size[1] * factor))
        factor //= 2
    return picture


def crop_view(view: View) -> Crop:
    if view.mask is None or not view.mask.any():
        shorter = min(view.image.shape[:2])
        middle = Box.around(Box.of(view.image).centre, shorter, shorter)
        return Crop(cut(view.image, middle, (PHOTO_SIDE, PHOTO_SIDE)))
    square = square_around(Box(*cv2.boundingRect(view.mask)))
    return Crop(
        cut(view.image, square, (SIDE, SIDE)), cut(view.mask, square, (SIDE, SIDE), cv2.BORDER_CONSTANT)
    )
