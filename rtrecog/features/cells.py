"""A picture as a grid of cells, each a vector that says what that place looks like."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from rtrecog.arrays import Floats, Mask, unit
from rtrecog.clusters import means_around

STRIDE = 16
FINEST_SHARE = 0.5  # the finest map sees colour and texture, which light changes most
WAVELENGTH = 0.6  # the distance between two plain cells at which their cosine is about 0.6
MOST_TO_A_CENTRE = 24


@dataclass(frozen=True, eq=False)
class Cells:
    grid: Floats
    """(rows, columns, d), each of length 1, so that products are cosines."""

    @classmethod
    def of(cls, maps: Sequence[Floats], shape: tuple[int, int]) -> Cells:
        """The maps, finest first, side by side on a grid of that shape."""
        finest, *deeper = (unit(_centred(_on_grid(cells, shape))) for cells in maps)
        return cls(unit(np.dstack([FINEST_SHARE * finest, *deeper])))

    @classmethod
    def of_plain(cls, cells: Floats, shape: tuple[int, int]) -> Cells:
        """From one map that no network has made, whose places would all have high cosines with each other.

        Random waves (Rahimi and Recht, 2007) make a cosine fall with the distance between two places instead.
        """
        grid = _on_grid(cells, shape)
        places = np.dstack([grid, cv2.blur(grid, (3, 3))])
        phases = places @ _waves(places.shape[2])
        return cls(unit(np.dstack([np.cos(phases), np.sin(phases)])))

    @property
    def shape(self) -> tuple[int, int]:
        return self.grid.shape[0], self.grid.shape[1]

    @property
    def flat(self) -> Floats:
        return self.grid.reshape(-1, self.grid.shape[2])

    @property
    def border(self) -> Floats:
        """(n, d): the outermost cells."""
        return np.concatenate([self.grid[0], self.grid[-1], self.grid[1:-1, 0], self.grid[1:-1, -1]])

    def likeness(self, bank: Floats) -> Floats:
        """(rows, columns): each cell's best cosine with any of (n, d), or 0 if there is none."""
        if not len(bank):
            return np.zeros(self.shape, np.float32)
        return np.asarray((bank @ self.flat.T).max(axis=0, initial=0).reshape(self.shape))

    def covered(self, mask: Mask) -> Floats:
        """(rows, columns): the share of each cell that a mask of the picture, at any size, covers."""
        return cv2.resize(mask, self.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255)

    def under(self, mask: Mask) -> Floats:
        """(n, d): the cells that the mask covers; of a thin one, those that it covers most."""
        shares = self.covered(mask)
        return np.asarray(self.grid[shares > 0.6 * shares.max()])

    def away_from(self, mask: Mask, gap: int = 1) -> Floats:
        """(n, d): the cells with at least `gap` others between them and the mask."""
        touched = (self.covered(mask) > 0.1).view(np.uint8)
        return np.asarray(self.grid[cv2.dilate(touched, np.ones((2 * gap + 1,) * 2, np.uint8)) == 0])


def thinned(cells: Floats, count: int) -> Floats:
    """At most `count` vectors that stand for (n, d), by a few rounds of k-means: the commonest first."""
    if len(cells) <= count:
        return cells
    cells = np.random.default_rng(0).permutation(cells)[: MOST_TO_A_CENTRE * count]
    centres = cells[:count]
    for _ in range(3):
        centres = unit(means_around(cells, centres))
    return centres


@cache
def _waves(channels: int) -> Floats:
    return np.random.default_rng(0).standard_normal((channels, 64), np.float32) / np.float32(WAVELENGTH)


def _centred(grid: Floats) -> Floats:
    return np.asarray(grid - grid.mean(axis=2, keepdims=True))


def _on_grid(cells: Floats, shape: tuple[int, int]) -> Floats:
    """(channels, any, any) -> (rows, columns, channels)"""
    down, across = (_resampling(*sides) for sides in zip(cells.shape[1:], shape, strict=True))
    by_row = (down @ cells.transpose(1, 2, 0).reshape(cells.shape[1], -1)).reshape(shape[0], -1, len(cells))
    return np.asarray(across @ by_row)


@cache
def _resampling(before: int, after: int) -> Floats:
    """(after, before). OpenCV resizes no picture with as many channels as a map has."""
    return cv2.resize(np.eye(before, dtype=np.float32), (before, after))
