"""From evidence, a number for each cell, to a mask: the strongest connected patch, snapped to its edges."""

from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Integers, Mask
from rtrecog.features.crops import at_area
from rtrecog.outlining.masks import as_mask, disc, rim, solid

LEVELS = np.arange(0.3, 0.81, 0.05)  # shares of the way from the surroundings' evidence to the peak's
SNAP_SIDE = 128
SHADES = 32  # of each channel, in a histogram of colours
SHADE_BLUR = np.array([0.25, 0.5, 0.25], np.float32)
# Densities for colours that were never counted. An object may have any; the background has shown its own.
ANY_COLOUR, UNSEEN = 1e-4, 1e-5
WIDENING = 0.8  # log odds that a colour needs to count as the object's, since patches come out wide
COLOUR_SAY, CELL_SAY = 3.0, 2.0  # the most log odds that each may give a pixel


class Patch(NamedTuple):
    height: Floats
    """Of each cell: 1 at the peak, 0 at the patch's edge, and negative beyond."""
    contrast: float
    """How far the evidence drops across the edge."""


def sharpest_patch(evidence: Floats) -> Patch:
    """For evidence that has no natural zero: cut at the level where the patch has the steepest edge."""
    floor, peak = np.percentile(rim(evidence[2:-2, 2:-2]), 20), evidence.max() + 1e-6
    fine = cv2.resize(evidence, None, fx=2, fy=2)
    levels = floor + LEVELS * (peak - floor)
    contrast, level = max((_contrast(fine, strongest_patch(fine - level)), level) for level in levels)
    return Patch(((evidence - level) / (peak - level)).astype(np.float32), contrast)


def strongest_patch(height: Floats) -> Mask:
    """Of the connected places above 0, the one that stands highest and widest; blank if there is none."""
    count, labels = cv2.connectedComponents(as_mask(height > 0))
    weights = np.bincount(labels.astype(int).ravel(), height.ravel() ** 2, count + 1)
    return as_mask(labels == 1 + weights[1:].argmax())


def snapped(image: Image, height: Floats) -> Mask:
    """A small mask of the strongest patch, whose edges are moved to where the colours change."""
    small = at_area(image, SNAP_SIDE)
    height = cv2.resize(height, small.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(-1, 1)
    blue, green, red = (channel.astype(np.intp) for channel in cv2.split(small // (256 // SHADES)))
    codes, above, below = (blue * SHADES + green) * SHADES + red, height.clip(0), (-height - 0.15).clip(0)
    mask = core = strongest_patch(height)
    for _ in range(2):
        distance = cv2.distanceTransform(~mask, cv2.DIST_L2, 3)
        inside = _density(codes, (mask > 0) * above)
        outside = _density(codes, (mask == 0) * (0.1 + np.exp(-distance / 20)) * below)
        odds = np.log((inside + ANY_COLOUR) / (outside + UNSEEN)) - WIDENING
        belief = np.tanh((odds.clip(-COLOUR_SAY, COLOUR_SAY) + CELL_SAY * height) / 2)
        mask = _joined_to(core, as_mask(cv2.GaussianBlur(belief, (7, 7), 1) > 0))
    return solid(mask if mask.any() else core, 2)


def _contrast(evidence: Floats, patch: Mask) -> float:
    inner, outer = (cv2.absdiff(patch, change(patch, disc(3))) for change in (cv2.erode, cv2.dilate))
    return cv2.mean(evidence, inner)[0] - cv2.mean(evidence, outer)[0] if outer.any() else 0.0


def _density(codes: Integers, weights: Floats) -> Floats:
    """How common each pixel's colour is among the weighted pixels."""
    counts = np.bincount(codes.ravel(), weights.ravel(), SHADES**3).astype(np.float32)
    cube = cv2.sepFilter2D(counts.reshape((SHADES,) * 3), -1, SHADE_BLUR, SHADE_BLUR)
    cube = cv2.filter2D(cube.reshape(-1, SHADES), -1, SHADE_BLUR[None])
    return np.asarray(cube.take(codes) / (cube.sum() + 1e-6))


def _joined_to(core: Mask, mask: Mask) -> Mask:
    """The pieces of the mask that hold some of the core."""
    count, found = cv2.connectedComponents(mask)
    labels = found.astype(int)
    kept = np.bincount(labels[core > 0], minlength=count) > 0.02 * np.count_nonzero(core)
    return as_mask(kept[labels] & (mask > 0))
