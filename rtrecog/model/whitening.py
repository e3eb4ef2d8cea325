"""The space in which views are compared: what varies within one object counts for little in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, unit

POSE_SHARE = 0.35  # how much a change of pose counts as noise, beside a change of light or background
REGULARISATION = 0.2
STRANGERS_AS_OBJECTS = 5  # their weight in the mean, which a gallery of one could not give
MOST_ROWS = 8000  # more hardly change a scatter matrix


@dataclass(frozen=True, eq=False)
class Whitening:
    mean: Floats
    axes: Floats

    def __call__(self, vectors: Floats) -> Floats:
        """(..., d) -> (..., dimensions), of length 1, so that products are cosines."""
        flat = (vectors.reshape(-1, len(self.mean)) - self.mean) @ self.axes
        return unit(flat).reshape(*vectors.shape[:-1], self.axes.shape[1])


def fit_whitening(objects: Sequence[Floats], strangers: Floats, dimensions: int) -> Whitening:
    """Keep the directions in which views differ most from each other, relative to their own variations.

    `objects` holds (views, variations, d) for each capture; `strangers` is one more such array.
    """
    from scipy.linalg import eigh

    rows = max(1, MOST_ROWS // len(objects))
    sampled = [_thinned(views, max(2, rows // views.shape[1])) for views in objects]
    everything = [*sampled, strangers.astype(np.float32)]
    centres = [views.mean(axis=1) for views in everything]
    *own, foreign = (views.mean(axis=0) for views in centres)
    mean = np.average([*own, foreign], axis=0, weights=[1] * len(own) + [STRANGERS_AS_OBJECTS])

    noise = _scatter([views - centre[:, None] for views, centre in zip(everything, centres, strict=True)])
    poses = [views - middle for views, middle in zip(centres, own, strict=False)]
    noise += POSE_SHARE * _scatter([*poses, np.zeros_like(centres[-1])])
    noise[np.diag_indices_from(noise)] += REGULARISATION * noise.diagonal().mean() + 1e-12
    length = len(mean)
    strongest = [max(0, length - dimensions), length - 1]
    _, axes = eigh(_scatter([views - mean for views in centres]), noise, subset_by_index=strongest)
    return Whitening(mean.astype(np.float32), np.ascontiguousarray(axes, np.float32))


def _thinned(views: Floats, most: int) -> Floats:
    kept = np.unique(np.arange(most) * len(views) // most)
    return np.asarray(views[kept], np.float32)


def _scatter(groups: Sequence[Floats]) -> Floats:
    rows = np.concatenate([group.reshape(-1, group.shape[-1]) for group in groups], dtype=np.float32)
    return np.asarray(rows.T @ rows / len(rows))
