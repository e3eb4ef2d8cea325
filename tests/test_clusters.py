import numpy as np
import pytest

from rtrecog.clusters import groups_of, k_means


def test_centres_are_means_and_the_commonest_comes_first():
    points = np.float32([[0, 0], [0, 2], [9, 0], [9, 1], [9, 5]])
    assert k_means(points, 2).tolist() == [[9, 2], [0, 1]]


@pytest.mark.parametrize("spread", [0, 1], ids=["all the same", "scattered"])
@pytest.mark.parametrize("count", [0, 10, 11, 95])
def test_each_vector_is_in_one_group_and_no_group_is_too_large(count, spread):
    groups = groups_of(spread * np.random.default_rng(0).standard_normal((count, 3)), 10)
    assert sorted(np.concatenate(groups)) == list(range(count))
    assert max(map(len, groups)) <= 10
