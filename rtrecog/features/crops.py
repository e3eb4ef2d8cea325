"""The square of a picture that features are taken from, and cheap ways to resize."""

from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.views import View

SIDE = 192
MARGIN = 1.25  # the square's side over the object's longer side


class Crop(NamedTuple):
    """A square picture with the object in the middle, and the object's mask."""

    image: Image
    mask: Mask

    @property
    def box(self) -> Floats:
        """x, y, width and height of the object."""
        return np.array(cv2.boundingRect(self.mask), np.float32)


def square_around(box: Box) -> Box:
    side = max(box.width, box.height, 4) * MARGIN
    return Box.around(box.centre, side, side)


def place_in(image: Image, mask: Mask) -> Box:
    """The box of a mask that was made at any size, in the picture's own pixels."""
    zoom = np.tile(np.divide(image.shape[1::-1], mask.shape[::-1]), 2)
    x, y, width, height = (cv2.boundingRect(mask) * zoom).round().astype(int).tolist()
    return Box(min(x, image.shape[1] - 1), min(y, image.shape[0] - 1), max(1, width), max(1, height))


def crop_at(image: Image, box: Box, mask: Mask) -> Crop:
    """The square round `box`. `mask` covers just that box, at any size."""
    return Crop(cut(image, square_around(box), (SIDE, SIDE)), mask_in_square(box, mask))


def mask_in_square(box: Box, mask: Mask) -> Mask:
    square = square_around(box)
    inner = box.shifted(-square.x, -square.y).scaled(SIDE / square.width)
    inner = Box(inner.x, inner.y, max(1, inner.width), max(1, inner.height))
    own = np.zeros((SIDE, SIDE), np.uint8)
    own[inner.slices] = cv2.resize(mask, inner[2:])
    return own


def crop_view(view: View) -> Crop:
    if view.mask is None or not view.mask.any():
        return crop_at(view.image, Box.of(view.image), np.full((1, 1), 255, np.uint8))
    return crop_at(view.image, place_in(view.image, view.mask), trimmed(view.mask))


def trimmed(mask: Mask) -> Mask:
    """The part of a mask that its box covers."""
    return mask[Box(*cv2.boundingRect(mask)).slices]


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


def at_area(picture: Image | Mask, side: float, step: int = 1) -> Image:
    """The picture with about the area of a square of that side, and sides that are multiples of `step`."""
    sides = np.array(picture.shape[1::-1]) * side / np.sqrt(picture.shape[0] * picture.shape[1])
    width, height = step * np.ceil(sides.clip(side / 2.5, side * 2.5) / step - 0.5).clip(1).astype(int)
    return shrunk(picture, (int(width), int(height)))
