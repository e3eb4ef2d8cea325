"""PCA and FastICA subspaces (Vicente, Fernández, Reinoso and Payá, section 3)."""

import warnings
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from rtrecog.arrays import Floats
from rtrecog.subspace.bases import Dimension, principal_axes

Technique = Literal["pca", "ica", "ica-images"]
"""With "ica" a view's coordinates are independent; with "ica-images" the basis images are."""


@dataclass(frozen=True, eq=False)
class Components:
    """An affine subspace, and the coordinates that a technique gives it."""

    mean: Floats
    """(d,)"""
    axes: Floats
    """(k, d), orthonormal"""
    unmixing: Floats
    """(k, k): W of equations 4 and 7 is `unmixing @ axes`."""

    def project(self, vectors: Floats) -> Floats:
        """(n, d) -> (n, k): p = W (f − mean). The projections of an object's views are its manifold."""
        return np.asarray((vectors - self.mean) @ self.axes.T @ self.unmixing.T)

    def residuals(self, vectors: Floats) -> Floats:
        """(n, d) -> (n,): the distance from each vector to its reconstruction."""
        centred = vectors - self.mean
        kept = centred @ self.axes.T
        return np.asarray(np.sqrt(np.maximum(np.vecdot(centred, centred) - np.vecdot(kept, kept), 0)))


def fit_components(
    vectors: Floats, technique: Technique, count: int, random_state: int | None = 0
) -> Components:
    """At most `count` components of (n, d). FastICA starts from PCA, so both span the same subspace."""
    if technique not in get_args(Technique):
        raise ValueError(f"technique must be one of {', '.join(get_args(Technique))}; it is {technique!r}.")
    vectors = np.asarray(vectors, np.float64)
    # "ica-images" takes the pixels as its samples, so no mean image is removed: n views give n components.
    mean = np.zeros(vectors.shape[1]) if technique == "ica-images" else vectors.mean(axis=0)
    centred = vectors - mean
    if np.allclose(centred, 0, atol=1e-12 * np.abs(vectors).max()):
        return Components(mean, np.empty((0, len(mean))), np.empty((0, 0)))
    variances, axes = principal_axes(centred, Dimension(count))
    if technique == "pca":
        return Components(mean, axes, np.eye(len(axes)))
    if technique == "ica-images":
        return Components(mean, axes, _independent_rotation(axes.T * np.sqrt(len(mean)), random_state))
    deviations = np.sqrt(variances / len(vectors))
    rotation = _independent_rotation(centred @ axes.T / deviations, random_state)
    return Components(mean, axes, rotation / deviations)


def _independent_rotation(white: Floats, random_state: int | None) -> Floats:
    """The rotation (k, k) that makes the columns of (samples, k) least Gaussian."""
    if white.shape[1] == 1:
        return np.eye(1)
    with warnings.catch_warnings():
        # With as few samples as components it may wander among equally good rotations; any of them will do.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # Kurtosis, one component at a time, comes nearer than log cosh to the paper's sparse code.
        ica = FastICA(algorithm="deflation", fun="cube", whiten=False, random_state=random_state)
        return np.asarray(ica.fit(white).components_)
