"""A place in a picture."""

from collections.abc import Iterable
from typing import NamedTuple

from rtrecog.arrays import Image, Mask


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, centre: tuple[float, float], width: float, height: float) -> Box:
        return cls(round(centre[0] - width / 2), round(centre[1] - height / 2), round(width), round(height))

    @classmethod
    def of(cls, picture: Image | Mask) -> Box:
        return cls(0, 0, picture.shape[1], picture.shape[0])

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """Index a picture with this, once the box lies within it."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def scaled(self, factor: float) -> Box:
        """The same place in a picture `factor` times the size."""
        return Box(*(round(value * factor) for value in self))

    def grown(self, factor: float) -> Box:
        return Box.around(self.centre, self.width * factor, self.height * factor)

    def padded(self, margin: int) -> Box:
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def shifted(self, x: int, y: int) -> Box:
        return Box(self.x + x, self.y + y, self.width, self.height)

    def within(self, other: Box) -> Box:
        """The part shared with `other`; its area is 0 if there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(0, right - x), max(0, bottom - y))

    def joined(self, other: Box) -> Box:
        """The smallest box round both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return Box(x, y, right - x, bottom - y)

    def covers(self, other: Box) -> float:
        """The share of the smaller box that lies in the larger."""
        return self.within(other).area / max(1, min(self.area, other.area))

    def is_mostly_in(self, areas: Iterable[tuple[int, int, int, int]]) -> bool:
        return any(self.within(Box(*area)).area > self.area / 2 for area in areas)

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.within(other).area
        return shared / max(1, self.area + other.area - shared)
