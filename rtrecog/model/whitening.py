"""The space in which views are compared: what varies within one object counts for little in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, spread, unit
from rtrecog.subspace.bases import Dimension, principal_axes

DIMENSIONS = 448
POSE_SHARE = 6.0  # how much a change of pose counts as noise, beside a change of light or background
REGULARISATION = 0.2
STRANGERS_AS_OBJECTS = 1.5  # their weight in the mean, which a gallery of one could not give
MOST_VIEWS, MOST_VARIATIONS = 1000, 8000  # more hardly change a scatter matrix


@dataclass(frozen=True, eq=False)
class Whitening:
    mean: Floats
    axes: Floats

    def __call__(self, vectors: Floats) -> Floats:
        """(..., d) -> (..., dimensions), of length 1, so that products are cosines."""
        flat = (vectors.reshape(-1, len(self.mean)) - self.mean) @ self.axes
        return unit(flat).reshape(*vectors.shape[:-1], self.axes.shape[1])


def fit_whitening(objects: Sequence[Sequence[Floats]], strangers: Floats, scenes: Floats) -> Whitening:
    """Keep the directions in which views differ most from each other, relative to their own variations.

    Each object has an array (views, variations, d) for each capture; `strangers` is one more such array.
    """
    from scipy.linalg import cholesky, solve_triangular

    share = max(2, MOST_VIEWS // max(1, len(objects)))
    sampled = [spread([view for capture in captures for view in capture], share) for captures in objects]
    everything = [*sampled, list(strangers)]
    centres = [np.array([view.mean(axis=0, dtype=np.float32) for view in views]) for views in everything]
    middles = [views.mean(axis=0) for views in centres]
    mean = np.average(middles, axis=0, weights=[1] * len(objects) + [STRANGERS_AS_OBJECTS]).astype(np.float32)

    kept = max(2, MOST_VARIATIONS // sum(map(len, centres)))
    changes = [
        view[:kept] - centre
        for views, own in zip(everything, centres, strict=True)
        for view, centre in zip(views, own, strict=True)
    ]
    poses = [views - middle for views, middle in zip(centres[:-1], middles, strict=False)]
    pose_weight = POSE_SHARE * sum(map(len, changes)) / sum(map(len, centres))
    rows = np.concatenate([*changes, *(own * pose_weight**0.5 for own in poses)], dtype=np.float32)
    noise = rows.T @ rows
    noise[np.diag_indices_from(noise)] += REGULARISATION * noise.diagonal().mean() + 1e-9

    lower = cholesky(noise, lower=True, overwrite_a=True, check_finite=False)
    offsets = (np.concatenate([*centres, scenes], dtype=np.float32) - mean).T
    _, axes = principal_axes(solve_triangular(lower, offsets, lower=True).T, Dimension(DIMENSIONS, 1e-6))
    back = solve_triangular(lower, axes.T.astype(np.float32), lower=True, trans="T")
    return Whitening(mean, np.ascontiguousarray(back, np.float32))
