"""Pose from an object's manifold: the curve that its views trace as the turntable goes round."""

import numpy as np

from rtrecog.arrays import Floats

WIDEST_STEP = 90.0
"""Degrees. Views further apart than this say nothing about the poses between them."""


def angle_on_manifold(vector: Floats, views: Floats, angles: Floats) -> float:
    """The angle, from 0 to 360, of the point nearest to `vector` (d,) on the curve through `views` (n, d).

    The curve joins the views by straight pieces in the order of their `angles` (n,), in degrees, and closes
    over 360. Views whose angle is NaN are ignored; with no others the result is NaN.
    """
    known = np.flatnonzero(np.isfinite(angles))
    if not known.size:
        return float("nan")
    order = known[np.argsort(angles[known] % 360)]
    starts, start_angles = views[order], angles[order] % 360
    steps = (np.roll(start_angles, -1) - start_angles) % 360
    pieces = (np.roll(starts, -1, axis=0) - starts) * (steps <= WIDEST_STEP)[:, None]
    offsets = vector - starts
    along = np.clip(np.vecdot(offsets, pieces) / np.maximum(np.vecdot(pieces, pieces), 1e-30), 0, 1)
    misses = offsets - along[:, None] * pieces
    nearest = np.argmin(np.vecdot(misses, misses))
    return float((start_angles[nearest] + along[nearest] * steps[nearest]) % 360)
