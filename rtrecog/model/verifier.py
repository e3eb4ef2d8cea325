"""Whether a set of views really shows the object that the matcher ranked first.

Canonical angles rank well but cannot say "unknown": the projection discards whatever is foreign to the
gallery. So the views are also held against the enrolled views themselves, and against rivals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, Integers

# The closeness that an object needs is BASE, plus shares of its best rival's and of its own usual one.
BASE, RIVAL_SHARE, USUAL_SHARE = 0.145, 0.46, 0.44
SEARCHED = 0.025  # closeness that a box loses to the hand and background in it, which an outline leaves out
STEEPNESS = 22
USUAL_RANGE = (0.45, 0.95)


@dataclass(frozen=True, eq=False)
class Verifier:
    views: Floats
    """(n, d): every object's whitened views, object after object."""
    edges: Integers
    """(objects + 1,): where each object's views start, and where the last end."""
    usual: Floats
    """(objects,): how close a varied view comes to the object's other views."""
    negatives: Floats
    """(m, d): made-up strangers, and parts of the user's scenes."""

    def views_of(self, index: int) -> Floats:
        return self.views[self.edges[index] : self.edges[index + 1]]

    def verify(self, vectors: Floats, shortlist: Integers, searched: bool) -> tuple[Floats, Floats]:
        """Each shortlisted object's closeness, and its score against the others and the negatives."""
        groups = [*map(self.views_of, shortlist), self.negatives]
        near = np.array([closeness(vectors, group) for group in groups])
        second, first = np.sort(near)[-2:]
        rivals = np.where(near[:-1] == first, float(second), float(first))
        margins = near[:-1] - BASE - RIVAL_SHARE * rivals - USUAL_SHARE * self.usual[shortlist]
        margins += SEARCHED * searched
        return near[:-1], 1 / (1 + np.exp(-STEEPNESS * margins))


def closeness(vectors: Floats, views: Floats) -> float:
    """The mean cosine between each of `vectors` and the nearest of `views`."""
    return float((vectors @ views.T).max(axis=1).sum()) / len(vectors)


def fit_verifier(views: Sequence[Floats], variations: Sequence[Floats], negatives: Floats) -> Verifier:
    """Per object: its views (n, d), and their variations (n, k, d)."""
    edges = np.cumsum([0, *map(len, views)])
    usual = np.clip(
        [_left_out_closeness(*pair) for pair in zip(views, variations, strict=True)], *USUAL_RANGE
    )
    return Verifier(np.concatenate(views), edges, usual.astype(np.float32), negatives)


def _left_out_closeness(views: Floats, variations: Floats) -> float:
    cosines = variations @ views.T
    own = np.arange(len(views))
    cosines[own, :, own] = -1
    return float(np.median(cosines.max(axis=2)))
