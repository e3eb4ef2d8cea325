"""k-means, by as few rounds as our uses need. Vectors are rows."""

import numpy as np

from rtrecog.arrays import Floats, Integers, spread


def nearest(vectors: Floats, centres: Floats) -> Integers:
    """(n,): each vector's centre."""
    return np.asarray((vectors @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1))


def means_around(vectors: Floats, centres: Floats) -> Floats:
    """One round: the commonest first, and without any centre that has no vector."""
    order = np.argsort(owners := nearest(vectors, centres))
    _, starts, sizes = np.unique(owners[order], return_index=True, return_counts=True)
    means = np.add.reduceat(vectors[order], starts) / sizes[:, None].astype(vectors.dtype)
    return np.asarray(means[np.argsort(-sizes, kind="stable")])


def k_means(vectors: Floats, count: int, rounds: int = 3) -> Floats:
    """At most `count` centres."""
    if len(vectors) <= count:
        return vectors
    centres = vectors[spread(range(len(vectors)), count)]
    for _ in range(rounds):
        centres = means_around(vectors, centres)
    return centres


def groups_of(vectors: Floats, most: int) -> list[Integers]:
    """The indices, in groups of at most that many, so that near vectors stay together."""
    if len(vectors) <= most:
        return [np.arange(len(vectors))]
    owners = nearest(vectors, k_means(vectors, 1 + len(vectors) // most, rounds=8))
    if not np.ptp(owners):  # they are all the same
        owners = np.arange(len(vectors)) // most
    clusters = (np.flatnonzero(owners == owner) for owner in np.unique(owners))
    return [cluster[group] for cluster in clusters for group in groups_of(vectors[cluster], most)]
