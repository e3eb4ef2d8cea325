"""Made-up objects that nobody enrolls. They show training what "something else" looks like."""

import cv2
import numpy as np
from numpy.random import Generator

from rtrecog.arrays import Mask
from rtrecog.features.crops import MARGIN, SIDE
from rtrecog.model.variations import clutter, paste
from rtrecog.views import View


def stranger(rng: Generator) -> View:
    mask = blob(rng)
    surface = clutter(SIDE, rng, shapes=int(50 * rng.random() * rng.random()), vividness=0.9)
    roundness = cv2.GaussianBlur(mask, (0, 0), 9).astype(np.float32) * (0.8 / 255) + 0.25
    surface = cv2.multiply(surface, cv2.merge([roundness] * 3), dtype=cv2.CV_8U)
    return View(paste(surface, mask, clutter(SIDE, rng, shapes=0)), mask)


def blob(rng: Generator) -> Mask:
    """A box, a hexagon or a blob."""
    angles = np.linspace(0, 2 * np.pi, rng.choice([4, 4, 6, 40, 40]), endpoint=False) + np.pi / 4
    radii = 1 + sum(rng.normal(0, 0.25 / k) * np.cos(k * angles + rng.uniform(0, 7)) for k in range(2, 6))
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]) * rng.uniform(0.4, 1, 2)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    points = (points / np.abs(points).max() / MARGIN + 1) * SIDE / 2
    return cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [points.astype(np.int32)], 255)
