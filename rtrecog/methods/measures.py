"""The two papers' measures of how far apart classes are."""

from collections.abc import Sequence

import numpy as np

from rtrecog.arrays import Floats, Integers


def split_scores(scores: Floats, truth: Integers) -> tuple[Floats, Floats]:
    """Of (sets, classes), the scores for each set's own class, and those for all the other classes."""
    own = np.arange(scores.shape[1]) == np.asarray(truth)[:, None]
    return scores[own], scores[~own]


def separability(scores: Floats, truth: Integers) -> float:
    """Between-class over total scatter, from 0 to 1, of the own-class and other-class scores (Fukui et al.).

    `scores` is (sets, classes), and `truth` (sets,) holds each set's column. NaN for a single class.
    """
    own, others = split_scores(scores, truth)
    if not others.size:
        return float("nan")
    between = sum(group.size * (group.mean() - scores.mean()) ** 2 for group in (own, others)) / scores.size
    return float(between / scores.var()) if scores.var() else 0.0


def separation_ratio(points: Floats, own: Integers) -> float:
    """α = log(min D / max d) (Vicente et al., equation 8), in natural logarithms.

    `own` (n,) is true for those of `points` (n, k) that form the manifold. d is a distance within it, and D
    one from it to another point. Above 0, each of its points is nearer to all of its own class than to any
    other. The paper prints the ratio upside down against its own text. NaN where there are no other points,
    or the manifold is a single one.
    """
    manifold = points[own]
    if own.all() or not np.ptp(manifold, axis=0).any():
        return float("nan")
    squares = np.vecdot(points, points)
    distances = np.maximum(squares[own, None] + squares - 2 * manifold @ points.T, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.log(distances[:, ~own].min() / distances[:, own].max()) / 2)


def separation_ratios(manifolds: Sequence[Floats]) -> Floats:
    """(classes,): α of each manifold against all the rest, which share its coordinates."""
    points = np.vstack(manifolds)
    owners = np.repeat(np.arange(len(manifolds)), [len(manifold) for manifold in manifolds])
    return np.array([separation_ratio(points, owners == index) for index in range(len(manifolds))])
