"""How common each colour is among some pixels."""

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers

LEVELS = 32
BINS = LEVELS**3
UNSEEN = 0.3 / BINS  # the density to assume for a colour that was never counted
BLUR = np.array([0.25, 0.5, 0.25], np.float32)


def colour_codes(image: Image) -> Integers:
    """Each pixel's bin."""
    coarse = (image >> 3).astype(np.intp)
    return np.asarray((coarse[..., 0] * LEVELS + coarse[..., 1]) * LEVELS + coarse[..., 2])


def count_colours(codes: Integers, weights: Floats | None = None) -> Floats:
    return np.bincount(codes.ravel(), None if weights is None else weights.ravel(), BINS).astype(np.float32)


def density(counts: Floats) -> Floats:
    """Counts as shares, each spread a little over its neighbours; index the result with codes."""
    cube = cv2.sepFilter2D(counts.reshape((LEVELS,) * 3), -1, BLUR, BLUR)
    cube = cv2.filter2D(cube.reshape(-1, LEVELS), -1, BLUR[None])
    return np.asarray(cube.ravel() / max(float(cube.sum()), 1.0))
