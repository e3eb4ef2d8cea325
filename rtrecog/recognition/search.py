"""Proposing places for enrolled objects where none can be outlined, from one pass over the frame."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import shrunk
from rtrecog.model.model import Model
from rtrecog.recognition.observing import Picture

LEVELS = (240, 160, 240, 352)
"""Heights of a 4:3 picture to search at, in turn. Each suits objects of about the `SHAPES`, in pixels."""
SHAPES = ((72, 72), (104, 104), (144, 144), (108, 56), (56, 108))
CELL = 16  # pixels to a cell of the coarsest feature map
STEP = 0.35  # of a box's side
LEAST_FOREGROUND = 0.4
PROMISING = 0.15
RUNNER_UP = 0.7  # of the best rating


def propose(
    model: Model, picture: Picture, level: int, foreground: Mask | None, taken: Sequence[Box], count: int
) -> list[Box]:
    """At most `count` boxes, the likeliest first: mostly on `foreground` if there is one, and not `taken`."""
    zoom = (level**2 * 4 / 3 / picture.box.area) ** 0.5
    size = (_in_cells(picture.box.width * zoom), _in_cells(picture.box.height * zoom))
    to_frame = np.tile(np.divide(picture.box[2:], size), 2)
    free = np.full(picture.small.shape[:2], 255, np.uint8) if foreground is None else foreground.copy()
    for box in taken:
        free[box.scaled(picture.scale).within(Box.of(free)).slices] = 0
    boxes = _grid(*size)
    shares = _shares(free, boxes * to_frame * picture.scale)
    chosen = np.flatnonzero(shares > LEAST_FOREGROUND)
    if not chosen.size:
        return []
    boxes = boxes[chosen]
    ratings = _ratings(model, shrunk(picture.image, size), boxes)
    proposals: list[Box] = []
    least = max(PROMISING, RUNNER_UP * ratings.max())
    for index in np.argsort(-ratings):
        if ratings[index] < least or len(proposals) == count:
            break
        box = Box(*(boxes[index] * to_frame).round().astype(int).tolist())
        if all(box.covers(other) < 0.4 for other in proposals):
            proposals.append(box)
    return proposals


def _ratings(model: Model, image: Image, boxes: Floats) -> Floats:
    """The network sees only the cells that the boxes cover."""
    left, top = (boxes[:, :2].min(axis=0) // CELL * CELL).astype(int)
    right, bottom = (np.ceil((boxes[:, :2] + boxes[:, 2:]).max(axis=0) / CELL) * CELL).astype(int)
    survey = model.describer.survey(image[top:bottom, left:right])
    return model.finder.rate(survey.sketches(boxes - np.array([left, top, 0, 0], np.float32)))


def _in_cells(length: float) -> int:
    return CELL * int(np.clip(round(length / CELL), 2, 64))


@cache
def _grid(width: int, height: int) -> Floats:
    def starts(length: int, side: int) -> Floats:
        room = max(0, length - side)
        return np.linspace(0, room, 1 + round(room / (STEP * side)))

    boxes = [(x, y, w, h) for w, h in SHAPES for x, y in product(starts(width, w), starts(height, h))]
    return np.array(boxes, np.float32)


def _shares(mask: Mask, boxes: Floats) -> Floats:
    """How much of the middle of each box is set."""
    sums = cv2.integral(mask)
    limits = np.array(mask.shape[::-1])
    left, top = np.minimum(boxes[:, :2] + boxes[:, 2:] * 0.2, limits - 1).astype(int).T
    right, bottom = np.minimum(boxes[:, :2] + boxes[:, 2:] * 0.8 + 1, limits).astype(int).T
    inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return np.asarray(inside / (255 * (right - left) * (bottom - top)))
