"""A picture as the recogniser sees it."""

from functools import cached_property

import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import shrunk

SMALL_PIXELS = 160 * 120


class Picture:
    """A frame, or without a `time` a photo, and a small copy of it for finding what has changed."""

    def __init__(self, image: Image, time: float | None = None) -> None:
        self.image, self.still, self.time = image, time is None, time or 0.0
        self.at_home = False
        """Its backdrop has been enrolled, so less counts of an energy."""
        self.change: Mask | None = None
        """Small: where it differs from the empty scene, if that is known."""
        self.box = Box.of(image)
        self.scale = (SMALL_PIXELS / self.box.area) ** 0.5
        """Of the small copy."""
        self.small_whole = Box(0, 0, *(max(8, round(side * self.scale)) for side in self.box[2:]))

    @cached_property
    def small(self) -> Image:
        return shrunk(self.image, self.small_whole[2:])

    def small_part(self, area: Box) -> Image:
        """Between two looks, nothing else of the frame is read."""
        if "small" in vars(self):
            return self.small[area.slices]
        return shrunk(self.image[self.full_box(area).slices], area[2:])

    @cached_property
    def light(self) -> Floats:
        """(3,): the median colour, which follows the light and hardly the things in view."""
        colours = self.small[::6, ::6].reshape(-1, 3)
        return np.asarray(np.sort(colours, axis=0, kind="stable")[len(colours) // 2], np.float32)

    def small_box(self, box: Box) -> Box:
        return box.scaled(self.scale).within(self.small_whole)

    def full_box(self, small: Box) -> Box:
        return small.scaled(1 / self.scale).within(self.box)
