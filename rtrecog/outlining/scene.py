"""What the camera saw before the object came: an empty bench, or a person."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.outlining.colours import UNSEEN, colour_codes, count_colours, density
from rtrecog.outlining.foreground import NOISE, difference, exposure_gain, foreground_mask
from rtrecog.outlining.masks import as_mask, bell, box_of, disc, fitted, main_part, share, solid

GLANCE, CLOSE = 160, 320  # pixels along the longer side, for following an object and for outlining it
LONGEST_SIDE = 800  # of the frames that views are cut from
SAMPLES = 8
LEAST_OBJECT = 0.002  # share of the picture


class Scene:
    def __init__(self, frames: Sequence[Image]) -> None:
        self.frames = spread(frames, SAMPLES)
        self.glances = [fitted(frame, GLANCE) for frame in self.frames]
        self._empty = np.median([fitted(frame, CLOSE) for frame in self.frames], axis=0).astype(np.uint8)
        self.empty = np.median(self.glances, axis=0).astype(np.uint8)
        spreads = (difference(self.evened(glance), self.empty) for glance in self.glances)
        self.moving = cv2.medianBlur(as_mask(reduce(np.maximum, spreads) > NOISE), 3)
        self.still = share(self.moving) < LEAST_OBJECT
        self.middle = bell(Box.of(self.empty), Box.of(self.empty).grown(0.85))
        weights = self.middle + 0.1 + 0.5 * (self.moving > 0)
        self.colours = density(
            np.sum([count_colours(colour_codes(g), weights) for g in self.glances], axis=0)
        )

    @property
    def spinning(self) -> bool:
        """Whether all that moves is one flat patch that never rests, as a patterned platter does."""
        box = box_of(self.moving)
        steps = [share(difference(*pair) > NOISE) for pair in pairwise(self.glances)]
        return box.width > 1.5 * box.height and min(steps, default=0) > 0.2 * share(self.moving)

    def examples(self) -> list[Image]:
        return spread(self.frames, 1 if self.still else 6)

    def evened(self, glance: Image) -> Image:
        """As it would have looked at the scene's exposure."""
        return cv2.transform(glance, np.diag(1 / exposure_gain(glance, self.empty)))

    def change(self, evened: Image) -> Mask:
        """How far each pixel is from the nearest thing that the scene showed there."""
        samples = [self.empty] if self.still else self.glances
        return reduce(np.minimum, (difference(evened, sample) for sample in samples))

    def novelty(self, glance: Image) -> float:
        """How much of the middle of the picture has changed to colours that the scene lacked."""
        evened = self.evened(glance)
        return self._changed_share(evened, self.colours[colour_codes(evened)] < 5 * UNSEEN)

    def prominence(self, glance: Image) -> float:
        """The same for colours that have grown far commoner, as when an object is coloured like its scene."""
        evened = self.evened(glance)
        codes = colour_codes(evened)
        now = density(count_colours(codes, self.middle + 0.1))
        return self._changed_share(evened, now[codes] > 4 * self.colours[codes])

    def _changed_share(self, evened: Image, counted: Floats) -> float:
        changed = as_mask((self.change(evened) > NOISE) & counted)
        patches = cv2.medianBlur(changed, 5)  # a person's moving edges make only specks and lines
        return float(self.middle[patches > 0].sum() / self.middle.sum())

    def newcomer(self, picture: Image) -> Mask:
        """The main thing that was not there before, in a picture of size GLANCE or CLOSE."""
        empty = self.empty if picture.shape == self.empty.shape else self._empty
        mask = main_part(foreground_mask(picture, empty))
        return solid(mask, 2) if share(mask) >= LEAST_OBJECT else np.zeros_like(mask)

    def closely(self, picture: Image) -> Mask:
        """The newcomer in a picture of size CLOSE, less any gap that the scene shows through."""
        mask = self.newcomer(picture)
        expected = cv2.transform(self._empty, np.diag(exposure_gain(picture, self._empty)))
        same: Mask = as_mask(difference(picture, expected) < 0.6 * NOISE) & mask
        gaps: Mask = cv2.morphologyEx(same, cv2.MORPH_OPEN, disc(3))
        # Any more than this is an object of the bench's own colour.
        return mask & ~gaps if share(gaps) < 0.15 * share(mask) else mask


def outlined_only_in(picture: Image, other: Image, mask: Mask) -> bool:
    """Where two pictures differ, whether the thing is in the first: only that has edges along the mask's."""
    outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, disc(1)) > 0
    here, there = (cv2.morphologyEx(p, cv2.MORPH_GRADIENT, disc(1))[outline].sum() for p in (picture, other))
    return bool(here > 2.5 * there)


def spread(frames: Sequence[Image], count: int) -> list[Image]:
    """Up to `count` of the frames, evenly spaced."""
    count = min(count, len(frames))
    return [frames[int((index + 0.5) * len(frames) / count)] for index in range(count)]
