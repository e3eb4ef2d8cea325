"""The two papers' measures of how far apart classes are."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import euclidean_distances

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


def separation_ratio(manifold: Floats, others: Floats) -> float:
    """α = log(min D / max d) (Vicente et al., equation 8), in natural logarithms.

    d is a distance within `manifold` (n, k), and D one from it to `others` (m, k). Above 0, every point is
    nearer to all of its own class than to any other. The paper prints the ratio upside down against its own
    text. NaN where there are no others, or the manifold is a single point.
    """
    widest = euclidean_distances(manifold).max() if np.ptp(manifold, axis=0).any() else 0
    if not widest or not len(others):
        return float("nan")
    with np.errstate(divide="ignore"):
        return float(np.log(euclidean_distances(manifold, others).min() / widest))


def separation_ratios(manifolds: Sequence[Floats]) -> Floats:
    """(classes,): α of each manifold against all the rest, which share its coordinates."""
    points = np.vstack(manifolds)
    owners = np.repeat(np.arange(len(manifolds)), [len(manifold) for manifold in manifolds])
    return np.array([separation_ratio(own, points[owners != index]) for index, own in enumerate(manifolds)])
