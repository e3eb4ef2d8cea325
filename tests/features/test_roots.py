import numpy as np
import pytest

from rtrecog.features.roots import LEAST, square_root

SIDE = 48


@pytest.mark.parametrize("size", [1e-4, 1, 1e5])
@pytest.mark.parametrize(
    ("values", "tolerance"),
    [
        (np.geomspace(1, 0.01, SIDE), 2e-4),
        (np.geomspace(1, 1e-6, SIDE), LEAST),
        (np.eye(SIDE)[0], LEAST),
        (np.zeros(SIDE), 0),
    ],
    ids=["usual", "faint directions", "one direction", "blank"],
)
def test_the_root_of_a_square_is_the_matrix(values, tolerance, size):
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((SIDE, SIDE)))[0]
    matrix = size * (axes * values) @ axes.T
    root = square_root((matrix @ matrix).astype(np.float32))
    assert root.dtype == np.float32
    assert np.linalg.norm(root - matrix) <= tolerance * np.linalg.norm(matrix)
