"""Parting an outlined picture into a gallery view of the object and a scene without it."""

import cv2
import numpy as np

from rtrecog.arrays import Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import at_area, place_in
from rtrecog.outlining.masks import as_mask, disc, fitted, hull
from rtrecog.views import View

ROOM = 1.4  # the crop's side over the object's longer side
SIDE, SCENE_SIDE = 384, 800


def framed(image: Image, mask: Mask | None, angle: float | None = None) -> View:
    """The object with some room round it. The mask may have been made at a smaller size."""
    if mask is None or not mask.any():
        return View(fitted(image, 2 * SIDE).copy(), None, angle)
    box = place_in(image, mask)
    side = max(box.width, box.height) * ROOM + 2
    place = Box.around(box.centre, side, side).within(Box.of(image))
    crop = fitted(image[place.slices], SIDE).copy()
    across, down = mask.shape[1] / image.shape[1], mask.shape[0] / image.shape[0]
    zoom = place.width / crop.shape[1]
    to_mask = [
        [across * zoom, 0, across * (place.x + zoom / 2) - 0.5],
        [0, down * zoom, down * (place.y + zoom / 2) - 0.5],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    soft = cv2.warpAffine(mask, np.array(to_mask), crop.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)
    return View(crop, as_mask(soft >= soft.max() / 2), angle)


def without(image: Image, mask: Mask) -> Image:
    """The picture with the object painted over, generously, in the colours round it."""
    image, small = fitted(image, SCENE_SIDE), at_area(image, 96)
    hole = cv2.dilate(as_mask(cv2.resize(hull(mask), small.shape[1::-1]) > 0), disc(3))
    filled = cv2.resize(cv2.inpaint(small, hole, 2, cv2.INPAINT_NS), image.shape[1::-1])
    weight = cv2.resize(cv2.blur(hole, (3, 3)), image.shape[1::-1]) / np.float32(255)
    return cv2.blendLinear(filled, image, weight, 1 - weight)
