import numpy as np
import pytest

from rtrecog.subspace.manifold import angle_on_manifold
from tests.turning import turning_views

ANGLES = np.arange(0.0, 360, 20)
VIEWS = turning_views(0, ANGLES)


@pytest.mark.parametrize("angle", [3, 47, 190, 351, 358])
def test_interpolates_between_views_in_any_order(angle):
    order = np.random.default_rng(0).permutation(len(ANGLES))
    found = angle_on_manifold(turning_views(0, [angle], seed=1)[0], VIEWS[order], ANGLES[order] - 360)
    assert found == pytest.approx(angle, abs=1.5)


def test_does_not_bridge_the_side_that_was_never_seen():
    halfway = (VIEWS[0] + VIEWS[5]) / 2
    assert 0 <= angle_on_manifold(halfway, VIEWS[:6], ANGLES[:6]) <= 100


def test_ignores_views_without_an_angle():
    assert angle_on_manifold(VIEWS[0], VIEWS[:2], np.array([np.nan, 20])) == 20
    assert np.isnan(angle_on_manifold(VIEWS[0], VIEWS[:2], np.full(2, np.nan)))
