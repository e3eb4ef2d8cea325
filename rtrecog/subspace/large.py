"""Exact kernel training where there are too many views, or too many classes, to take them all at once.

Landmarks would do it as quickly, but a class that gets few of them loses most of its energy.
"""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from rtrecog.arrays import Floats, Integers
from rtrecog.clusters import k_means
from rtrecog.subspace.references import EXACT_VIEWS, References
from rtrecog.subspace.training import affordable_axes

CENTRES = 1024
MOST_CLASSES = 300  # that one training can give enough centres each


def condensed(classes: Sequence[Floats]) -> list[Floats]:
    """If there are too many views, the larger classes have theirs replaced by centres, as many for each."""
    if sum(map(len, classes)) <= EXACT_VIEWS:
        return list(classes)
    each = bisect_right(range(1, CENTRES), CENTRES, key=lambda n: sum(min(n, len(own)) for own in classes))
    return [k_means(views, max(1, each)) for views in classes]


def joined(parts: Sequence[References], classes: Sequence[Integers], rank: int | None) -> References:
    """Kernel references that were trained apart, as one, with `rank` axes each or what can be afforded.

    `classes` gives the new indices of each part's first classes. Its others are left out.
    """
    anchors = [part.anchors for part in parts if part.anchors is not None]
    width, count = max(map(len, anchors)), sum(map(len, classes))
    rank = rank or affordable_axes(count)
    bases, groups = np.zeros((count, rank, width), anchors[0].dtype), np.zeros(count, int)
    for group, (part, indices) in enumerate(zip(parts, classes, strict=True)):
        own = part.bases[: len(indices), :rank]
        own = own if part.projection is None else own @ part.projection.T
        bases[indices, : own.shape[1], : own.shape[2]], groups[indices] = own, group
    padded = [np.pad(own, ((0, width - len(own)), (0, 0))) for own in anchors]
    return References(bases, None, np.concatenate(padded), parts[0].sigma2, groups)
