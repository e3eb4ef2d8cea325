"""What the camera saw before the object came: an empty bench, or a person."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import pairwise

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask, spread
from rtrecog.features.cells import Cells
from rtrecog.features.describer import Describer
from rtrecog.outlining.following import outline_of
from rtrecog.outlining.foreground import NOISE, difference, evened, exposure_gain, foreground_mask
from rtrecog.outlining.masks import (
    as_mask,
    box_of,
    disc,
    fitted,
    main_part,
    resized_mask,
    rim,
    share,
    solid,
    strongest,
)

GLANCE, CLOSE = 160, 320  # pixels along the longer side, for following an object and for outlining it
LONGEST_SIDE = 800  # of the frames that views are cut from
SAMPLES = 8
LEAST_OBJECT = 0.002  # share of the picture
PLATTER, PATTERNED = 0.08, 0.15  # the least that a platter has of an outline, and edges have of a platter
NOVEL = 0.4  # how far short of 1 a cell's best cosine with the scene's falls, if it shows something new


class Scene:
    def __init__(self, frames: Sequence[Image], describer: Describer) -> None:
        self.frames, self.describer = spread(frames, SAMPLES), describer
        self._glances = [fitted(frame, GLANCE) for frame in self.frames]
        self._empty = np.median([fitted(frame, CLOSE) for frame in self.frames], axis=0).astype(np.uint8)
        self.empty = np.median(self._glances, axis=0).astype(np.uint8)
        spreads = (difference(evened(glance, self.empty), self.empty) for glance in self._glances)
        self._moving = cv2.medianBlur(as_mask(reduce(np.maximum, spreads) > NOISE), 3)
        self.still = share(self._moving) < LEAST_OBJECT

    @property
    def steady(self) -> bool:
        """Whether the camera is fixed, whatever moves before it."""
        return share(rim(self._moving[1:-1, 1:-1])) < 0.5

    @property
    def spinning(self) -> bool:
        """Whether all that moves is one flat patch that never rests, as a patterned platter does."""
        box = box_of(self._moving)
        steps = [share(difference(*pair) > NOISE) for pair in pairwise(self._glances)]
        flat = box.width > 2 * box.height and box.y + box.height / 2 > len(self._moving) / 2
        return flat and min(steps, default=0) > 0.2 * share(self._moving)

    def examples(self) -> list[Image]:
        return spread(self.frames, 1 if self.still else 6)

    @cached_property
    def cells(self) -> Floats:
        return np.concatenate([self.describer.cells(frame).flat for frame in self.examples()])

    def novelty(self, cells: Cells) -> Floats:
        """(rows, columns): how unlike anything in the scene each cell is."""
        return 1 - cells.likeness(self.cells)

    def lacks(self, image: Image, mask: Mask) -> bool:
        """Whether what the mask covers is new, and not a thing of the scene's that has moved or turned."""
        cells = self.describer.cells(image)
        covered = cells.covered(mask)
        return bool(np.percentile(self.novelty(cells)[covered >= 0.6 * covered.max()], 70) > NOVEL)

    def newcomer(self, picture: Image) -> Mask:
        """The main thing that was not there before, in a picture of size GLANCE or CLOSE."""
        empty = self.empty if picture.shape == self.empty.shape else self._empty
        mask = main_part(foreground_mask(picture, empty))
        return solid(mask, 2) if share(mask) >= LEAST_OBJECT else np.zeros_like(mask)

    def outline_all(self, images: Sequence[Image]) -> list[Mask]:
        """The newcomer in each frame, closely, and without a patterned platter that has turned with it."""
        masks = [self._closely(fitted(image, CLOSE)) for image in images]
        if self.still and not any(
            self._has_platter(*pair) for pair in spread(list(zip(images, masks, strict=True)), 4)
        ):
            return masks
        return [self._only_new(image, mask) for image, mask in zip(images, masks, strict=True)]

    def _closely(self, picture: Image) -> Mask:
        """Less any gap that the scene shows through, and the outermost pixels, which are partly bench."""
        mask = self.newcomer(picture)
        expected = cv2.transform(self._empty, np.diag(exposure_gain(picture, self._empty)))
        same: Mask = as_mask(difference(picture, expected) < 0.6 * NOISE) & mask
        gaps: Mask = cv2.morphologyEx(same, cv2.MORPH_OPEN, disc(3))
        # Any more than this is an object of the bench's own colour.
        mask = cv2.subtract(mask, gaps) if share(gaps) < 0.15 * share(mask) else mask
        inner = cv2.erode(mask, disc(1))
        return inner if share(inner) > 0.75 * share(mask) else mask  # a thin object cannot spare them

    @cached_property
    def _edges(self) -> Floats:
        return strongest(cv2.morphologyEx(self._empty, cv2.MORPH_GRADIENT, disc(2))) > 3 * NOISE

    def _has_platter(self, image: Image, mask: Mask) -> bool:
        """Whether the foot of the outline is a pattern that the scene had there."""
        box, foot = box_of(mask), mask.copy()
        foot[: box.y + box.height * 2 // 3] = 0
        if share(self._edges & (foot > 0)) <= PLATTER * PATTERNED * share(mask):  # which spares the network
            return False
        familiar = cv2.subtract(foot, self._only_new(image, mask))
        return share(familiar) > PLATTER * share(mask) and share(self._edges[familiar > 0]) > PATTERNED

    def _only_new(self, image: Image, mask: Mask) -> Mask:
        novelty = self.novelty(self.describer.cells(image))
        edge = 0.62 * novelty.max()
        return mask & resized_mask(outline_of(image, (novelty - edge) / (novelty.max() - edge + 1e-6)), mask)


def outlined_only_in(picture: Image, other: Image, mask: Mask) -> bool:
    """Where two pictures differ, whether the thing is in the first: only that has edges along the mask's."""
    outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, disc(1)) > 0
    here, there = (cv2.morphologyEx(p, cv2.MORPH_GRADIENT, disc(1))[outline].sum() for p in (picture, other))
    return bool(here > 2.5 * there)
