"""The square root of a small matrix by products alone, in a third of the time that its eigenvectors take."""

from functools import cache

import numpy as np

from rtrecog.arrays import Floats

LEAST = 0.004  # of the root's size: its eigenvalues below this come out too small


def square_root(matrix: Floats) -> Floats:
    """Of a symmetric matrix with no negative eigenvalue, by Newton and Schulz's iteration."""
    size, identity = np.linalg.norm(matrix) + 1e-30, np.eye(len(matrix), dtype=np.float32)
    root, inverse = matrix / size, identity
    for scale in _scales():
        step = 1.5 * scale * identity - 0.5 * scale**3 * (inverse @ root)
        root, inverse = root @ step, step @ inverse
    return np.asarray(root * size**0.5)


@cache
def _scales() -> list[float]:
    """Each lifts the least eigenvalue as far as the largest allows."""
    scales, least = [], LEAST
    while least < 0.9999:
        scales.append(scale := (3 / (1 + least + least**2)) ** 0.5)
        least = 1.5 * scale * least - 0.5 * (scale * least) ** 3
    return scales
