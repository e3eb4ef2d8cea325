"""Where in a picture the enrolled objects may be, by what their parts look like."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Mask, unit
from rtrecog.features.cells import Cells, thinned
from rtrecog.outlining.masks import as_mask
from rtrecog.subspace.bases import Dimension, principal_axes
from rtrecog.subspace.kernels import spread_sample

# The objects share a number of cells, so that a search costs about the same with any gallery.
SEARCHED_CELLS, FEWEST_SEARCHED, BACKGROUND_CELLS = 3072, 3, 768
SCENE_CELLS = 4 * BACKGROUND_CELLS  # that the background's are chosen from
FEWEST_KEPT, MOST_KEPT = 24, 768  # of each object, for outlining it once it has been found
DIMENSIONS = 96  # a third of a cell's, which find the same places
PART_OF_AN_OBJECT = 0.8  # a scene's cell this like an object's shows that object, as on a shelf
BACKGROUND = 0.8  # a cell this like the background is no object's peak
EDGE = 0.3  # of a patch's peak
# Most of a picture is ruled out by the commonest sixth of the searched cells.
GLANCE, HOPELESS = 6, -0.07  # the evidence from those, below which the rest make no lead


class Lead(NamedTuple):
    """A place that is worth a closer look."""

    mask: Mask
    """Of the whole picture, and small."""
    owner: int
    """The index of the object that it resembles."""
    strength: float


@dataclass(frozen=True, eq=False)
class Finder:
    axes: Floats
    """(a cell's length, c): the directions in which cells are compared."""
    cells: Floats
    """(objects, n, c): each object's, the commonest first."""
    background: Floats
    """(m, c)"""

    def evidence(self, cells: Cells, index: int, surroundings: Floats) -> Floats:
        """(rows, columns): how much more each cell is like that object than like any background."""
        if not self.cells.size:  # a model of the first format
            return np.zeros(cells.shape, np.float32)
        cells = Cells(self._projected(cells.grid))
        surroundings = self._projected(surroundings.reshape(-1, len(self.axes)))
        return cells.likeness(self.cells[index]) - self._foreignness(cells, surroundings)

    def leads(self, cells: Cells, least: float, free: Mask | None = None) -> Iterator[Lead]:
        """Patches of evidence above `least` that have their peak on `free`, the strongest first."""
        if not self.cells.size:
            return
        cells = Cells(self._projected(cells.grid))
        foreignness = self._foreignness(cells, cells.border)
        allowed = (foreignness < BACKGROUND) & (free is None or cells.covered(free) >= 0.3)
        glanced = _likeness(cells, allowed, self._searched[: max(1, len(self._searched) // GLANCE)])
        allowed &= _blurred(glanced.max(axis=0) - foreignness) > HOPELESS
        rough = _blurred(_likeness(cells, allowed, self._searched) - foreignness)
        peaks = np.where(allowed, rough.max(axis=0), -np.inf)
        while peaks.max() > least:
            row, column = divmod(int(peaks.argmax()), peaks.shape[1])
            index = int(rough[:, row, column].argmax())
            evidence = _blurred(cells.likeness(self.cells[index]) - foreignness)
            strength = float(evidence[row, column])
            labels = cv2.connectedComponents(
                as_mask(cv2.resize(evidence, None, fx=3, fy=3) > EDGE * strength)
            )[1]
            mask = as_mask(labels == labels[3 * row + 1, 3 * column + 1])
            yield Lead(mask, index, strength)
            peaks[cells.covered(mask) > 0] = -np.inf

    def familiarity(self, cells: Floats) -> float:
        """How like the enrolled backgrounds those (n, c) are, on average."""
        return float((self._projected(cells) @ self.background.T).max(axis=1).mean())

    @cached_property
    def _searched(self) -> Floats:
        """(n, objects, c): every object's first cell, then every object's second, and so on."""
        each = max(FEWEST_SEARCHED, SEARCHED_CELLS // len(self.cells))
        return np.ascontiguousarray(self.cells[:, :each].swapaxes(0, 1))

    def _projected(self, cells: Floats) -> Floats:
        return unit(cells @ self.axes)

    def _foreignness(self, cells: Cells, surroundings: Floats) -> Floats:
        return np.maximum(cells.likeness(self.background), cells.likeness(surroundings))


def cells_kept(cells: Floats, objects: int) -> Floats:
    """Those that stand for one object's in a gallery of that size."""
    return thinned(cells.astype(np.float32), int(np.clip(SEARCHED_CELLS // objects, FEWEST_KEPT, MOST_KEPT)))


def fit_finder(objects: list[Floats], scenes: list[Floats], made_up: Floats) -> Finder:
    """From the cells kept of each object, each capture's scene cells, and those of made-up rooms."""
    some = spread_sample([made_up[:0], *objects], SEARCHED_CELLS).astype(np.float32)
    seen = spread_sample(scenes, SCENE_CELLS).astype(np.float32)
    # Each scene lacks its own object, but may hold the others.
    seen = seen[(seen @ some.T).max(axis=1, initial=0) < PART_OF_AN_OBJECT]
    background = np.concatenate([thinned(seen, BACKGROUND_CELLS - len(made_up)), made_up], dtype=np.float32)
    axes = principal_axes(np.concatenate([some, background]), Dimension(DIMENSIONS))[1].T.astype(np.float32)
    shape = max(map(len, objects), default=0), axes.shape[1]
    cells = np.array([np.resize(unit(own @ axes), shape) for own in objects], np.float32)
    return Finder(axes, cells.reshape(len(objects), *shape), unit(background @ axes))


def _likeness(cells: Cells, wanted: Mask, banks: Floats) -> Floats:
    """(objects, rows, columns): best cosines with (n, objects, c), at and beside the wanted cells alone."""
    near = cv2.dilate(as_mask(wanted), np.ones((3, 3), np.uint8)) > 0
    cosines = banks.reshape(-1, banks.shape[2]) @ cells.grid[near].T
    likeness = np.zeros((banks.shape[1], *cells.shape), np.float32)
    likeness[:, near] = cosines.reshape(*banks.shape[:2], -1).max(axis=0)
    return likeness


def _blurred(evidence: Floats) -> Floats:
    """(..., rows, columns). A cell counts with its neighbours, so that one lucky cell makes no lead."""
    return np.asarray(_blur(evidence.shape[-2]) @ evidence @ _blur(evidence.shape[-1]).T)


@cache
def _blur(length: int) -> Floats:
    return cv2.GaussianBlur(np.eye(length, dtype=np.float32), (1, 3), 0.7)
