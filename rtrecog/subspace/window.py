"""The input subspace of the last few frames, kept up to date one frame at a time."""

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.subspace.angles import basis_overlaps, input_weights, similarity, subspace_energies
from rtrecog.subspace.references import References


class SlidingWindow:
    """Gives what `References.similarities` would for the last `size` vectors, projecting each only once.

    A new frame overwrites the oldest one's slot: its point, its products with the references, and its row
    and column of the Gram matrix. Nothing is accumulated, so nothing drifts.
    """

    def __init__(
        self, references: References, size: int, input_dim: int | None = None, n_angles: int | None = None
    ) -> None:
        self.references = references
        self.size = size
        self.input_dim = input_dim
        self.n_angles = n_angles
        self._products: Floats = np.zeros((size, *references.bases.shape[:2]), references.bases.dtype)
        # These two are small, and in float32 their rounding would pass for extra dimensions.
        self._points: Floats = np.zeros((size, references.point_length))
        self._gram: Floats = np.zeros((size, size))
        self._pushed = 0
        self._weights: Floats | None = None

    def __len__(self) -> int:
        return min(self._pushed, self.size)

    def push(self, vector: Floats) -> None:
        """Add one (d,) vector, in place of the oldest if the window is full. A zero vector is skipped."""
        if np.count_nonzero(vector):
            self.push_embedded(*self.references.embed(vector[None]))

    def push_embedded(self, point: Floats, products: Floats) -> None:
        """Add what `References.embed` gave for one vector."""
        slot = self._pushed % self.size
        self._points[slot : slot + 1], self._products[slot : slot + 1] = point, products
        row = self.references.inner_products(self._points, self._points[slot])
        self._gram[slot] = self._gram[:, slot] = row
        self._pushed += 1
        self._weights = None

    def clear(self) -> None:
        self._pushed = 0
        self._weights = None

    @property
    def rank(self) -> int:
        """The dimension of the input subspace: 1 for a still object, 0 for an empty window."""
        return len(self._input_weights())

    def similarities(self) -> Floats:
        """(classes,): S[t] against each reference; zeros for an empty window."""
        overlaps = basis_overlaps(self._input_weights(), self._products[: len(self)])
        return similarity(overlaps, self.references.ranks, self.n_angles)

    def energies(self) -> Floats:
        """(views, classes): as `References.energies`, oldest view first."""
        products = self._products[: len(self)]
        by_slot: Floats = np.einsum("ncr,ncr->nc", products, products)
        return np.roll(by_slot, -self._pushed, axis=0)

    def subspace_energies(self) -> Floats:
        """(classes,): as `References.subspace_energies`; zeros for an empty window."""
        views = len(self)
        return subspace_energies(
            self._gram[:views, :views], self._products[:views], self.input_dim, self.n_angles
        )

    def _input_weights(self) -> Floats:
        if self._weights is None:
            views = len(self)
            self._weights = input_weights(self._gram[:views, :views], self.input_dim)
        return self._weights
