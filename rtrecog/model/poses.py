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


def turn_of(captures: Sequence[Samples]) -> Samples | None:
    """The views with angles of one capture, since each starts its turn somewhere else."""
    turn = next((capture for capture in captures if np.isfinite(capture.angles).any()), None)
    return turn and turn.select(np.flatnonzero(np.isfinite(turn.angles)))


def fit_pose_space(objects: Sequence[Sequence[Samples]], length: int) -> Whitening:
    views = [turn.clean for turn in map(turn_of, objects) if turn] or [np.zeros((0, length), np.float32)]
    changes = spread_sample([own - own[:1] for own in views], MOST_VIEWS)
    values, axes = principal_axes(
        changes if changes.any() else np.eye(1, length), Dimension(DIMENSIONS, 1e-4)
    )
    # The outline changes most, but it is the print that tells a front from a back.
    axes /= (values + 0.01 * values[0])[:, None] ** 0.5
    return Whitening(np.zeros(length, np.float32), np.ascontiguousarray(axes.T, np.float32))


def gather_poses(space: Whitening, views: Sequence[Floats], angles: Sequence[Floats]) -> Poses:
    """From each object's turn, which may be empty."""
    owners = np.repeat(np.arange(len(angles)), np.array([*map(len, angles)], int))
    return Poses(space, np.concatenate([space.axes[:0], *views]), np.concatenate([[], *angles]), owners)
