"""Triangular factors, block by block.

NumPy has no triangular solver. SciPy's holds the interpreter's lock, and would freeze a station.
"""

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.threads import in_parallel

BLOCK = 128


def lower_scatter(rows: Floats) -> Floats:
    """The lower half of `rows.T @ rows`, which is all that a factor reads."""
    scatter = np.zeros((rows.shape[1],) * 2, rows.dtype)

    def fill(end: int) -> None:
        np.matmul(rows[:, end - BLOCK : end].T, rows[:, :end], out=scatter[end - BLOCK : end, :end])

    list(in_parallel(fill, range(BLOCK, len(scatter) + BLOCK, BLOCK)[::-1]))
    return scatter


class Cholesky:
    """L with L Lᵀ = `matrix` + `ridge` I, for a symmetric (n, n) with no negative eigenvalue."""

    def __init__(self, matrix: Floats, ridge: float) -> None:
        self._lower = lower = np.zeros(matrix.shape, matrix.dtype)
        self._inverses: list[tuple[slice, Floats]] = []
        """Of the blocks on its diagonal."""
        for start in range(0, len(matrix), BLOCK):
            block = slice(start, start + BLOCK)
            column = matrix[start:, block] - lower[start:, :start] @ lower[block, :start].T
            column[np.diag_indices(column.shape[1])] += ridge
            inverse = np.linalg.inv(np.linalg.cholesky(column[:BLOCK]))
            lower[start:, block] = column @ inverse.T
            self._inverses.append((block, inverse))

    def solve(self, columns: Floats) -> Floats:
        """L⁻¹ times (n, any)."""
        solved = np.empty(columns.shape, self._lower.dtype)
        for block, inverse in self._inverses:
            known = slice(block.start)
            solved[block] = inverse @ (columns[block] - self._lower[block, known] @ solved[known])
        return solved

    def solve_transposed(self, columns: Floats) -> Floats:
        """L⁻ᵀ times (n, any)."""
        solved = np.empty(columns.shape, self._lower.dtype)
        for block, inverse in reversed(self._inverses):
            known = slice(block.stop, None)
            solved[block] = inverse.T @ (columns[block] - self._lower[known, block].T @ solved[known])
        return solved
