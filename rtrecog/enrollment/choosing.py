"""Choosing the few sharp, distinct frames that are worth keeping."""

from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Image, Mask
from rtrecog.boxes import Box
from rtrecog.features.crops import cut, square_around

DISTINCT = 3.0  # root mean square grey levels between the thumbnails of two views
BLURRED = 0.45  # of the typical sharpness
THUMBNAIL = 64


class Shot(NamedTuple):
    """A frame with the object in it."""

    image: Image
    time: float
    mask: Mask | None = None
    """At any size."""


class Kept(NamedTuple):
    shot: Shot
    thumbnail: Image
    look: Floats
    sharpness: float


class Keeper:
    """Holds up to `capacity` shots. To make room, the blurrier of the two most alike gives way."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._kept: list[Kept] = []

    @property
    def thumbnails(self) -> list[Image]:
        return [kept.thumbnail for kept in self._kept]

    def shots(self) -> list[Shot]:
        """In the order that they were taken, less any that stand out as blurred."""
        least = BLURRED * np.median([kept.sharpness for kept in self._kept]) if self._kept else 0
        return [kept.shot for kept in self._kept if kept.sharpness >= least]

    def offer(self, shot: Shot, place: Box) -> None:
        """`place` is where the object is in the shot's picture."""
        self._kept.append(_appraised(shot, place))
        if len(self._kept) == 1:
            return
        looks = np.stack([kept.look for kept in self._kept])
        squares = np.einsum("ij,ij->i", looks, looks)
        gaps = (squares[:, None] + squares - 2 * looks @ looks.T) / looks.shape[1]
        np.fill_diagonal(gaps, np.inf)
        if len(self._kept) > self._capacity or gaps.min() < DISTINCT**2:
            older, newer = sorted(divmod(int(gaps.argmin()), len(gaps)))
            # Without a margin, a view would creep round with the object and leave a gap behind it.
            del self._kept[
                older if self._kept[newer].sharpness > 1.25 * self._kept[older].sharpness else newer
            ]


def thumbnail(image: Image, place: Box, side: int = THUMBNAIL) -> Image:
    return cut(image, square_around(place), (side, side))


def _appraised(shot: Shot, place: Box) -> Kept:
    picture = thumbnail(shot.image, place, 2 * THUMBNAIL)
    detail = cv2.Laplacian(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.CV_16S)
    small = cv2.resize(picture, (THUMBNAIL, THUMBNAIL))
    look = cv2.resize(small, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
    return Kept(shot, small, look - look.mean(), float(cv2.meanStdDev(detail)[1][0, 0]))
