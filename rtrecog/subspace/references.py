"""The trained references, and how a set of views is matched against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.subspace.angles import (
    basis_overlaps,
    input_weights,
    similarity,
    squared_cosines,
    subspace_energies,
)
from rtrecog.subspace.bases import stack_bases, without_zeros
from rtrecog.subspace.kernels import Kernel, inner_products, median_bandwidth, spread_sample
from rtrecog.subspace.training import COMMON_SHARE, Plan, train_exact, train_linear, train_on_landmarks

KERNEL_METHODS = ("kmsm", "kcmsm")
METHODS = ("msm", "cmsm", *KERNEL_METHODS)
LANDMARKS = 1024
EXACT_VIEWS = 1536
"""Up to this many views, exact training costs little more than landmarks do."""


@dataclass(frozen=True, eq=False)
class References:
    """A reference subspace per class, and the way from a feature vector into their space.

    A vector goes through the kernel if there are `anchors`, then through `projection` if there is one.
    """

    bases: Floats
    """(classes, r, p). A class of lower rank is padded with rows of zeros."""
    projection: Floats | None = None
    """(m or d, p): onto the difference subspace, in the constrained methods."""
    anchors: Floats | None = None
    """(m, d): the training views or the landmarks, in the kernel methods."""
    sigma2: float | None = None
    """The Gaussian kernel's bandwidth; None where inner products are plain."""
    groups: Integers | None = None
    """(classes,): if they were trained in groups, which of the equal stretches of anchors each one's is."""

    def __len__(self) -> int:
        return len(self.bases)

    @cached_property
    def ranks(self) -> Integers:
        """(classes,): the dimension of each reference."""
        return np.asarray(self.bases.any(axis=2).sum(axis=1))

    @property
    def point_length(self) -> int:
        """The length of the points that `embed` gives."""
        if self.projection is None and self.anchors is not None:
            return int(self.anchors.shape[1])
        return int(self.bases.shape[2])

    def project(self, vectors: Floats) -> Floats:
        """(n, d) -> (n, p): τ(φ(x)) of equation 15. KMSM has no projection, and gives the kernel's values."""
        vectors = np.asarray(vectors, self.bases.dtype)
        mapped = vectors if self._kernel is None else self._kernel(vectors)
        return mapped if self.projection is None else mapped @ self.projection

    def embed(self, vectors: Floats) -> tuple[Floats, Floats]:
        """All that matching needs of (n, d): points for `inner_products`, and products with the bases.

        The products are (n, classes, r). Without a projection the points are the vectors themselves,
        because the input subspace then lies in the whole feature space, not in the span of the anchors.
        """
        projected = self.project(vectors)
        classes, rank, width = self.bases.shape
        if self.groups is None:
            products = (projected @ self.bases.reshape(classes * rank, width).T).reshape(-1, classes, rank)
        else:
            products = np.empty((len(projected), classes, rank), projected.dtype)
            for own, values in zip(products, projected, strict=True):
                np.matvec(self.bases, values.reshape(-1, width)[self.groups], out=own)
        return vectors if self.projection is None else projected, products

    def inner_products(self, points: Floats, point: Floats) -> Floats:
        """(n,): between points that `embed` gave, in the space where the input subspace is formed."""
        return inner_products(points, point, self._input_sigma2)

    def energies(self, vectors: Floats) -> Floats:
        """(n, d) -> (n, classes): the squared length that each mapped view keeps in each reference.

        With the Gaussian kernel a mapped view has length 1, so this is a share. A zero vector keeps none.
        """
        _, products = self.embed(vectors)
        return np.asarray(np.einsum("ncr,ncr->nc", products, products) * np.any(vectors, axis=1)[:, None])

    def similarities(
        self, vectors: Floats, input_dim: int | None = None, n_angles: int | None = None
    ) -> Floats:
        """(n, d) -> (classes,): S[t] of the set, from 0 to 1. By default t takes in every angle."""
        return similarity(self._overlaps(vectors, input_dim), self.ranks, n_angles)

    def subspace_energies(
        self, vectors: Floats, input_dim: int | None = None, n_angles: int | None = None
    ) -> Floats:
        """(n, d) -> (classes,): the energy that the set's subspace has in each reference, per view."""
        return subspace_energies(*self._gram_and_products(vectors), input_dim, n_angles)

    def canonical_angles(self, vectors: Floats, input_dim: int | None = None) -> list[Floats]:
        """(n, d) -> per class, the angles in radians, smallest first: as many as the smaller rank."""
        angles = np.arccos(np.sqrt(squared_cosines(self._overlaps(vectors, input_dim))))
        return [row[:rank] for row, rank in zip(angles, self.ranks, strict=True)]

    def to_arrays(self) -> dict[str, Floats]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: np.asarray(value) for name, value in values.items() if value is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> References:
        """The inverse of `to_arrays`. Arrays under other names are ignored."""
        sigma2 = float(arrays["sigma2"]) if "sigma2" in arrays else None
        return cls(
            arrays["bases"], arrays.get("projection"), arrays.get("anchors"), sigma2, arrays.get("groups")
        )

    @cached_property
    def _kernel(self) -> Kernel | None:
        return None if self.anchors is None else Kernel(self.anchors, self.sigma2)

    @property
    def _input_sigma2(self) -> float | None:
        # After the projection, KCMSM is linear MSM.
        return self.sigma2 if self.projection is None else None

    def _overlaps(self, vectors: Floats, input_dim: int | None) -> Floats:
        gram, products = self._gram_and_products(vectors)
        return basis_overlaps(input_weights(gram, input_dim), products)

    def _gram_and_products(self, vectors: Floats) -> tuple[Floats, Floats]:
        points, products = self.embed(without_zeros(np.asarray(vectors, self.bases.dtype)))
        points = points.astype(np.float64)
        gram = Kernel(points, self._input_sigma2)(points) if len(points) else np.empty((0, 0))
        return gram, products


def fit_references(
    classes: Sequence[Floats],
    method: str,
    *,
    sigma2: float | None = None,
    class_dim: int | None = None,
    difference_dim: int | None = None,
    reference_dim: int | None = None,
    common_share: float = COMMON_SHARE,
    weights: Sequence[float] = (),
    landmarks: int | None = None,
    kernel: Literal["gaussian", "linear"] = "gaussian",
    dtype: type = np.float32,
) -> References:
    """Train one of `METHODS` on an (n, d) array of views per class.

    What is unset comes from the data, and a dimension is cut to the rank that the data has. The kernel
    methods train exactly up to `EXACT_VIEWS` views, and on `LANDMARKS` of them beyond. `landmarks` sets
    that number instead; one that covers all the views gives exact training. Without a `difference_dim`,
    the constrained methods remove the `common_share` of the sum subspace that the classes share most.
    `weights`, one for each class, say how much each counts in that.
    """
    if method not in METHODS:
        raise ValueError(f"There is no method {method!r}: choose from {', '.join(METHODS)}.")
    views = [without_zeros(np.asarray(vectors, dtype)) for vectors in classes]
    if not views or not all(map(len, views)):
        raise ValueError("Every class needs at least one view that is not all zeros.")
    weights, constrained = weights or [1] * len(views), method in ("cmsm", "kcmsm")
    plan = Plan.of(weights, constrained, class_dim, difference_dim, reference_dim, common_share)

    if method not in KERNEL_METHODS:
        anchors, sigma2 = None, None
        projection, bases = train_linear(views, plan)
    else:
        sigma2 = None if kernel == "linear" else float(sigma2 or median_bandwidth(views))
        total = sum(map(len, views))
        anchors = spread_sample(views, landmarks or (total if total <= EXACT_VIEWS else LANDMARKS))
        if len(anchors) == total:
            projection, bases = train_exact(views, Kernel(anchors.astype(np.float64), sigma2), plan)
        else:
            projection, bases = train_on_landmarks(views, Kernel(anchors, sigma2), plan)
    projection = None if projection is None else np.ascontiguousarray(projection, dtype)
    return References(stack_bases(bases, dtype), projection, anchors, sigma2)
