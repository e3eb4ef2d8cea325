"""The space in which views are compared: what varies within one object counts for little in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats, Integers, spread, unit
from rtrecog.features.pooling import Aspect
from rtrecog.subspace.bases import Dimension, principal_axes


class Plan(NamedTuple):
    weight: float
    """In a cosine between two views."""
    regularisation: float
    dimensions: int


# Whitened with all the rest, the kind and the colour are nearly lost, since light and pose change them most.
PLANS: dict[Aspect, Plan] = {
    "all": Plan(1, 0.1, 448),
    "kind": Plan(0.8, 4, 256),
    "colour": Plan(0.08, 1, 32),
}
POSE_SHARE = 1.5  # how much a change of pose counts as noise, beside a change of light or background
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


@dataclass(frozen=True, eq=False)
class Space:
    """Aspects of the features, each whitened on its own, side by side."""

    whitenings: list[Whitening]
    starts: Integers
    """Of each aspect in the features."""
    lengths: Floats
    """That each has in a vector of length 1."""

    def __call__(self, vectors: Floats) -> Floats:
        aspects = zip(self.whitenings, self.starts, self.lengths, strict=True)
        parts = [length * one(vectors[..., start : start + len(one.mean)]) for one, start, length in aspects]
        return np.concatenate(parts, axis=-1)


def fit_space(
    objects: Sequence[Sequence[Floats]], strangers: Floats, scenes: Floats, aspects: Mapping[Aspect, slice]
) -> Space:
    """Keep the directions in which views differ most from each other, relative to their own variations.

    Each object has an array (views, variations, d) for each capture; `strangers` is one more such array.
    """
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
    del changes
    offsets = np.concatenate([*centres, scenes], dtype=np.float32) - mean
    return Space(
        [
            Whitening(mean[part], _axes(offsets[:, part], rows[:, part], PLANS[aspect]))
            for aspect, part in aspects.items()
        ],
        np.array([part.start for part in aspects.values()]),
        unit(np.sqrt([PLANS[aspect].weight for aspect in aspects], dtype=np.float32)),
    )


def _axes(offsets: Floats, changes: Floats, plan: Plan) -> Floats:
    from scipy.linalg import blas, cholesky, solve_triangular

    noise = blas.ssyrk(1, changes.T, lower=True)  # half of `changes.T @ changes`, to be factored in place
    noise[np.diag_indices_from(noise)] += plan.regularisation * noise.diagonal().mean() + 1e-9
    lower = cholesky(noise, lower=True, overwrite_a=True, check_finite=False)
    whitened = solve_triangular(lower, offsets.T, lower=True, check_finite=False).T
    _, axes = principal_axes(whitened, Dimension(plan.dimensions, 1e-6))
    back = solve_triangular(lower, axes.T.astype(np.float32), lower=True, trans="T", check_finite=False)
    return np.ascontiguousarray(back, np.float32)
