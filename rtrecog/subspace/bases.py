"""Orthonormal bases by uncentred PCA, and the rules for their rank.

Vectors are rows throughout. Equation numbers are those of Fukui, Stenger and Yamaguchi (ACCV 2006).
"""

from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats

TOLERANCE = 1e-7
"""An eigenvalue below this share of the largest is rounding error, and its direction does not exist."""


@dataclass(frozen=True)
class Dimension:
    """How many directions a subspace keeps: at most `most`, none weaker than `floor` times the strongest."""

    most: int
    floor: float = TOLERANCE

    def of(self, eigenvalues: Floats) -> int:
        """The dimension for `eigenvalues` in descending order."""
        return min(self.most, int(np.count_nonzero(eigenvalues > self.floor * eigenvalues[0])))


def without_zeros(vectors: Floats) -> Floats:
    """The rows of (n, d) that have a direction: a black frame has none."""
    kept = vectors.any(axis=1)
    return vectors if kept.all() else vectors[kept]


def spectrum(gram: Floats, dimension: Dimension) -> tuple[Floats, Floats]:
    """The leading eigenvalues (r,) of a symmetric (n, n), largest first, and their eigenvectors (r, n)."""
    values, vectors = np.linalg.eigh(gram)
    values = values[::-1]
    rank = dimension.of(values)
    return values[:rank], vectors.T[::-1][:rank]


def basis_weights(gram: Floats, dimension: Dimension) -> Floats:
    """Weights (r, n) that combine n vectors, known only by their inner products, into their principal axes.

    K a = λ a with λ (a · a) = 1 (equations 3 and 4).
    """
    values, vectors = spectrum(gram, dimension)
    weights: Floats = vectors / np.sqrt(values)[:, None]
    return weights


def principal_axes(vectors: Floats, dimension: Dimension) -> tuple[Floats, Floats]:
    """The eigenvalues (r,) and orthonormal axes (r, d) of (n, d), from the smaller of its two products."""
    vectors = vectors.astype(np.float64, copy=False)
    if len(vectors) > vectors.shape[1]:
        return spectrum(vectors.T @ vectors, dimension)
    values, weights = spectrum(vectors @ vectors.T, dimension)
    return values, (weights / np.sqrt(values)[:, None]) @ vectors


def stack_bases(bases: list[Floats], dtype: type) -> Floats:
    """Bases of unequal rank as one (classes, largest rank, d), padded with rows of zeros."""
    stacked: Floats = np.zeros((len(bases), max(map(len, bases)), bases[0].shape[1]), dtype)
    for padded, basis in zip(stacked, bases, strict=True):
        padded[: len(basis)] = basis
    return stacked
