"""The space in which views are compared: what varies within one object counts for little in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rtrecog.arrays import Floats, Integers, spread, unit
from rtrecog.features.pooling import Aspect
from rtrecog.subspace.bases import Dimension, principal_axes
from rtrecog.subspace.cholesky import Cholesky, lower_scatter
from rtrecog.threads import in_parallel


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
    kept = max(2, MOST_VARIATIONS // sum(map(len, everything)))
    centres, changes = zip(*in_parallel(partial(_centred, kept), everything), strict=True)
    middles = [views.mean(axis=0) for views in centres]
    mean = np.average(middles, axis=0, weights=[1] * len(objects) + [STRANGERS_AS_OBJECTS]).astype(np.float32)

    poses = [views - middle for views, middle in zip(centres[:-1], middles, strict=False)]
    pose_weight = POSE_SHARE * sum(map(len, changes)) / sum(map(len, centres))
    rows = np.concatenate([*changes, *(own * pose_weight**0.5 for own in poses)])
    del changes
    noise = lower_scatter(rows)
    del rows
    offsets = np.concatenate([*centres, scenes], dtype=np.float32) - mean

    def whitening(aspect: Aspect) -> Whitening:
        part = aspects[aspect]
        return Whitening(mean[part], _axes(offsets[:, part], noise[part, part], PLANS[aspect]))

    return Space(
        list(in_parallel(whitening, aspects)),
        np.array([part.start for part in aspects.values()]),
        unit(np.sqrt([PLANS[aspect].weight for aspect in aspects], dtype=np.float32)),
    )


def _centred(kept: int, views: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The middle of each view's variations, and how the first few of them differ from it."""
    centres, changes = [], []
    for view in (own.astype(np.float32) for own in views):
        centres.append(view.mean(axis=0))
        changes.append(view[:kept] - centres[-1])
    return np.array(centres), np.concatenate(changes)


def _axes(offsets: Floats, noise: Floats, plan: Plan) -> Floats:
    root = Cholesky(noise, plan.regularisation * noise.diagonal().mean() + 1e-9)
    _, axes = principal_axes(root.solve(offsets.T).T, Dimension(plan.dimensions, 1e-6))
    return root.solve_transposed(axes.T.astype(np.float32))
