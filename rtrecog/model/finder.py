"""Where in a picture the enrolled objects may be, by what their parts look like."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from rtrecog.arrays import Floats, Integers, Mask
from rtrecog.features.cells import Cells, thinned
from rtrecog.outlining.masks import as_mask
from rtrecog.subspace.kernels import spread_sample

# The objects share a number of cells, so that a search costs about the same with any gallery.
OWN_CELLS, FEWEST_EACH, BACKGROUND_CELLS = 3072, 4, 768
PART_OF_AN_OBJECT = 0.8  # a scene's cell this like an object's shows that object, as on a shelf
EDGE = 0.3  # of a patch's peak


class Lead(NamedTuple):
    """A place that is worth a closer look."""

    mask: Mask
    """Of the whole picture, and small."""
    owner: int
    """The index of the object that it resembles."""
    strength: float


@dataclass(frozen=True, eq=False)
class Finder:
    cells: Floats
    """(n, c): every object's cells, object after object."""
    edges: Integers
    """(objects + 1,): where each object's cells start, and where the last end."""
    background: Floats
    """(m, c)"""

    def evidence(self, cells: Cells, index: int, surroundings: Floats) -> Floats:
        """(rows, columns): how much more each cell is like that object than like any background."""
        own = self.cells[self.edges[index] : self.edges[index + 1]]
        return cells.likeness(own) - self._foreignness(cells, surroundings)

    def leads(self, cells: Cells, least: float, free: Mask | None = None) -> Iterator[Lead]:
        """Patches of evidence above `least` that have their peak on `free`, the strongest first."""
        if not len(self.cells):  # a model without objects, or of the first format
            return
        cosines = self.cells @ cells.flat.T
        likeness = np.array(
            [cosines[start:end].max(axis=0, initial=0) for start, end in pairwise(self.edges)]
        )
        evidence = likeness.reshape(-1, *cells.shape) - self._foreignness(cells, cells.border)
        # An object's rating of a cell counts with its neighbours', so one lucky cell makes no lead.
        evidence = np.array([cv2.GaussianBlur(own, (3, 3), 0.7) for own in evidence])
        peaks = evidence.max(axis=0) - (0 if free is None else cells.covered(free) < 0.3)
        while peaks.max() > least:
            row, column = divmod(int(peaks.argmax()), peaks.shape[1])
            index = int(evidence[:, row, column].argmax())
            strength = float(evidence[index, row, column])
            fine = cv2.resize(evidence[index], None, fx=3, fy=3)
            labels = cv2.connectedComponents(as_mask(fine > EDGE * strength))[1]
            mask = as_mask(labels == labels[3 * row + 1, 3 * column + 1])
            yield Lead(mask, index, strength)
            peaks[cells.covered(mask) > 0] = -1

    def _foreignness(self, cells: Cells, surroundings: Floats) -> Floats:
        return np.maximum(cells.likeness(self.background), cells.likeness(surroundings))


def fit_finder(objects: Sequence[Floats], scenes: list[Floats], made_up: Floats) -> Finder:
    """From each object's cells, each capture's scene cells, and those of made-up rooms."""
    each = max(FEWEST_EACH, OWN_CELLS // max(1, len(objects)))
    own = [thinned(cells.astype(np.float32), each) for cells in objects]
    cells, seen = (
        np.concatenate([made_up[:0], *own], dtype=np.float32),
        spread_sample(scenes, 4 * BACKGROUND_CELLS).astype(np.float32),
    )
    # Each scene lacks its own object, but may hold the others.
    seen = seen[(seen @ cells.T).max(axis=1, initial=0) < PART_OF_AN_OBJECT]
    background = np.concatenate([thinned(seen, BACKGROUND_CELLS - len(made_up)), made_up], dtype=np.float32)
    return Finder(cells, np.cumsum([0, *map(len, own)]), background)
