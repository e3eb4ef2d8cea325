import numpy as np
import pytest
from scipy.linalg import cholesky, solve_triangular

from rtrecog.subspace.cholesky import BLOCK, Cholesky, lower_scatter


@pytest.mark.parametrize("size", [1, BLOCK - 1, BLOCK, 2 * BLOCK + 5])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_it_solves_as_scipy_does_for_a_scatter_of_too_few_rows(size, dtype):
    rng = np.random.default_rng(size)
    rows, columns = rng.standard_normal((40, size), dtype), rng.standard_normal((size, 7), dtype)
    lower = cholesky(rows.T.astype(float) @ rows + 3 * np.eye(size), lower=True)

    root = Cholesky(lower_scatter(rows), ridge=3)

    close = {"atol": 1000 * np.finfo(dtype).eps}
    np.testing.assert_allclose(root.solve(columns), solve_triangular(lower, columns, lower=True), **close)
    np.testing.assert_allclose(root.solve_transposed(columns), solve_triangular(lower.T, columns), **close)
    assert root.solve(columns).dtype == dtype
