"""The kernel, its bandwidth, and the landmarks that stand in for a large training set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.subspace.cholesky import Cholesky

BANDWIDTH_SAMPLE = 768
RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Kernel:
    """k(x, y) = exp(−‖x − y‖² / σ²) (equation 2) against fixed anchors; x · y where `sigma2` is None."""

    anchors: Floats
    """(m, d)"""
    sigma2: float | None

    def __call__(self, vectors: Floats) -> Floats:
        """(n, d) -> (n, m)"""
        if self.sigma2 is None:
            return np.asarray(vectors @ self.anchors.T)
        centre, doubled, lengths = self._prepared
        vectors = vectors - centre
        values = vectors @ doubled
        values -= lengths
        values -= np.vecdot(vectors, vectors)[:, None] / self.sigma2
        return np.asarray(np.exp(values, out=values))

    @cached_property
    def _prepared(self) -> tuple[Floats, Floats, Floats]:
        # Centred, because x² − 2xy + y² loses the distance in float32 when the vectors share a large offset.
        assert self.sigma2 is not None
        centre = self.anchors.mean(axis=0)
        centred = self.anchors - centre
        return centre, (centred * (2 / self.sigma2)).T, np.vecdot(centred, centred) / self.sigma2


def inner_products(vectors: Floats, vector: Floats, sigma2: float | None) -> Floats:
    """The kernel between each of (n, d) and one (d,), by differences, so that a repeat gives exactly 1."""
    if sigma2 is None:
        return np.asarray(vectors @ vector)
    differences = vectors - vector
    return np.asarray(np.exp(-np.vecdot(differences, differences) / sigma2))


def spread_sample(classes: list[Floats], count: int) -> Floats:
    """`count` of the classes' rows, or all if there are fewer: one from each of `count` equal stretches.

    The place within a stretch is random, so that the sample cannot fall in step with the order of the views.
    """
    starts = np.cumsum([0, *map(len, classes)])
    count = min(count, int(starts[-1]))
    if not count:
        return classes[0][:0]
    edges = np.arange(count + 1) * starts[-1] // count
    rows = np.random.default_rng(0).integers(edges[:-1], edges[1:])
    owners = np.searchsorted(starts, rows, side="right") - 1
    return np.array([classes[owner][row - starts[owner]] for owner, row in zip(owners, rows, strict=True)])


def median_bandwidth(classes: list[Floats]) -> float:
    """The median squared distance between different views; the squared length if all are one view."""
    sample = spread_sample(classes, BANDWIDTH_SAMPLE).astype(np.float64)
    length = float(sample[0] @ sample[0])
    sample -= sample[0].copy()
    lengths = np.vecdot(sample, sample)
    distances = lengths[:, None] + lengths - 2 * (sample @ sample.T)
    distances = distances[distances > 1e-10 * lengths.max()]
    return float(np.median(distances)) if distances.size else length


def landmark_axes(kernel: Kernel) -> Floats:
    """(m, m) such that `kernel(x) @ axes` are orthonormal coordinates in the span of the mapped anchors.

    This is the Nyström map. A small ridge keeps it finite when landmarks repeat.
    """
    anchors = kernel.anchors.astype(np.float64)
    gram = Kernel(anchors, kernel.sigma2)(anchors)
    return Cholesky(gram, RIDGE * gram.diagonal().mean()).solve_transposed(np.eye(len(gram)))
