"""Telling a known object's angle from its turntable views."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.model.samples import Samples
from rtrecog.model.whitening import Whitening
from rtrecog.subspace.bases import Dimension, principal_axes
from rtrecog.subspace.kernels import spread_sample
from rtrecog.subspace.manifold import angle_on_manifold

DIMENSIONS, MOST_VIEWS = 192, 600


@dataclass(frozen=True, eq=False)
class Poses:
    space: Whitening
    """Of its own, since the one that objects are compared in is blind to pose."""
    views: Floats
    angles: Floats
    owners: Integers

    def angle(self, index: int, features: Floats) -> float | None:
        start, end = np.searchsorted(self.owners, [index, index + 1])
        if start == end:
            return None
        return angle_on_manifold(self.space(features), self.views[start:end], self.angles[start:end])


def fit_poses(objects: Sequence[Sequence[Samples]], length: int) -> Poses:
    """Each capture starts its turn somewhere else, so only an object's first with angles is used."""
    turns = {}
    for index, captures in enumerate(objects):
        if turn := next((capture for capture in captures if np.isfinite(capture.angles).any()), None):
            turns[index] = turn.select(np.flatnonzero(np.isfinite(turn.angles)))
    views = [turn.clean for turn in turns.values()] or [np.zeros((0, length), np.float32)]
    changes = spread_sample([own - own[:1] for own in views], MOST_VIEWS)
    values, axes = principal_axes(
        changes if changes.any() else np.eye(1, length), Dimension(DIMENSIONS, 1e-4)
    )
    # The outline changes most, but it is the print that tells a front from a back.
    axes /= (values + 0.01 * values[0])[:, None] ** 0.5
    space = Whitening(np.zeros(length, np.float32), np.ascontiguousarray(axes.T, np.float32))
    angles = np.concatenate([[], *(turn.angles for turn in turns.values())])
    owners = np.repeat(list(turns), [len(turn.angles) for turn in turns.values()]).astype(int)
    return Poses(space, np.concatenate([space(own) for own in views]), angles, owners)
