"""Cutting a gallery view out of a picture."""

import cv2

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.masks import as_mask, box_of, fitted
from rtrecog.views import View

ROOM = 1.3  # the crop's side over the object's longer side
SIDE = 384


def framed(image: Image, mask: Mask | None, angle: float | None = None) -> View:
    """The object with some room round it. The mask may have been made at a smaller size."""
    if mask is None or not mask.any():
        return View(_middle(image), None, angle)
    box = box_of(mask)
    side = max(box.width, box.height) * ROOM + 2
    place = Box.around(box.centre, side, side).within(Box.of(mask))
    across, down = image.shape[1] / mask.shape[1], image.shape[0] / mask.shape[0]
    whole = Box(*(round(value * scale) for value, scale in zip(place, (across, down) * 2, strict=True)))
    crop = fitted(image[whole.slices], SIDE).copy()
    outline = as_mask(cv2.resize(mask[place.slices], crop.shape[1::-1]) > 127)
    return View(crop, outline if outline.any() else None, angle)


def _middle(image: Image) -> Image:
    """The whole picture, less the ends of a long strip, with its shorter side at most SIDE."""
    height, width = image.shape[:2]
    shorter = min(height, width)
    place = Box.around((width / 2, height / 2), min(width, 2 * shorter), min(height, 2 * shorter))
    part = image[place.within(Box.of(image)).slices]
    return fitted(part, SIDE * max(part.shape[:2]) // shorter).copy()
