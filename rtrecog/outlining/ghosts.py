"""What a change in a scene is: a thing, or only light, a clock, or a part of the scene that has moved."""

from typing import Literal

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers
from rtrecog.boxes import Box
from rtrecog.outlining.masks import strongest

Change = Literal["thing", "ghost", "stir"]
"""A stir is the gap that something has left, or a person or a plant that was in the scene and sways."""

GONE = 0.7  # the picture's edges along a contour over the scene's, under which something has left
FAINTEST_EDGE = 15  # grey levels; the rim of a patch of light is fainter
RINGING = 0.3  # of the scene's own edges: the change that compression makes along them
LARGEST_CHURN = 0.03  # share of the picture
CHURN = 0.3  # of a place's contrast: how little its colour and its contrast change when only its pattern does
MOST_POINTS = 100  # of a contour
SWAY = 6  # pixels
SAME_PATTERN, PER_EDGE = 0.4, 0.17  # a correlation, and how much higher it must be for each old edge's worth


def kind_of(image: Image, scene: Floats, contour: Integers, reaching_in: bool) -> Change:
    """What is `reaching_in` over the edge, and moves, is no thing in any case."""
    box, points = Box(*cv2.boundingRect(contour)), contour[:: 1 + len(contour) // MOST_POINTS, 0]
    points = points[((points > 0) & (points < np.subtract(image.shape[1::-1], 1))).all(axis=1)]
    if not len(points):
        return "thing"
    now, before = _gradients(image, points), _gradients(scene, points)
    old = _strength(before) + 1e-3
    if _strength(now - before) < FAINTEST_EDGE + RINGING * old or _has_only_churned(image, scene, box):
        return "ghost"
    edges = _strength(now) / old
    least = SAME_PATTERN + PER_EDGE * edges
    stirs = reaching_in or edges < GONE or (least < 1 and best_fit(image, scene, box) > least)
    return "stir" if stirs else "thing"


def _has_only_churned(image: Image, scene: Floats, box: Box) -> bool:
    """As digits, leaves and compression do: the same colours in another pattern."""
    if box.area > LARGEST_CHURN * Box.of(image).area:
        return False
    now, before = (np.hstack(cv2.meanStdDev(picture[box.slices])) for picture in (image, scene))
    return bool(np.abs(now - before).max() < CHURN * before[:, 1].max())


def best_fit(image: Image, scene: Floats, box: Box) -> float:
    """Of that part of the picture with the scene nearby."""
    nearby = cv2.convertScaleAbs(scene[box.padded(SWAY).within(Box.of(image)).slices])
    greys = [cv2.cvtColor(part, cv2.COLOR_BGR2GRAY) for part in (nearby, image[box.slices])]
    return float(cv2.matchTemplate(greys[0], greys[1], cv2.TM_CCOEFF_NORMED).max())


def _gradients(picture: Image, points: Integers) -> Floats:
    """(2, points, channels): across and down."""
    width, pixels = picture.shape[1], picture.reshape(-1, 3)
    after, before = pixels.take(points @ (1, width) + [[[1], [width]], [[-1], [-width]]], axis=0)
    return np.asarray(np.subtract(after, before, dtype=np.float32))


def _strength(gradients: Floats) -> float:
    """Capped, so that a few strong edges of the clutter do not stand for a whole contour."""
    across, down = np.abs(gradients)
    return float(np.minimum(strongest(across + down), 60).sum()) / len(across)
