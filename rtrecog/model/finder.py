"""Rates many boxes at once by how much each looks like any enrolled object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, unit
from rtrecog.model.whitening import Whitening

PROTOTYPES = 1536  # shared between the objects, so that a search costs the same with any gallery
NEGATIVE_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Finder:
    whitening: Whitening
    prototypes: Floats
    negatives: Floats

    def rate(self, sketches: Floats) -> Floats:
        vectors = self.whitening(sketches)
        likeness, foreignness = (
            (vectors @ known.T).max(axis=1) for known in (self.prototypes, self.negatives)
        )
        return np.asarray(likeness - NEGATIVE_SHARE * foreignness)


def prototypes_of(objects: Sequence[Floats]) -> Floats:
    """Means of runs of neighbouring views."""
    each = max(2, PROTOTYPES // len(objects))
    runs = (run for views in objects for run in np.array_split(views, min(each, len(views))))
    return unit(np.array([run.mean(axis=0) for run in runs]))
