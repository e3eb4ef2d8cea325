import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from scipy.stats import ortho_group

from rtrecog import CMSM, KCMSM, KMSM, MSM
from tests.transcription import Transcription
from tests.turning import turning_classes, turning_views

every_method = pytest.mark.parametrize("method", [MSM, CMSM, KMSM, KCMSM])
seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)
FEATURES = 60


@st.composite
def problems(draw):
    """Training sets and query sets of any size and scale, and the generator that made them."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    scale = draw(st.sampled_from([1e-3, 1, 255]))
    sizes = st.lists(st.integers(1, 12), min_size=1, max_size=4)
    classes, queries = ([scale * random.random((n, FEATURES)) for n in draw(sizes)] for _ in range(2))
    return classes, queries, random


def scores(model, classes, queries):
    return model.fit(classes, range(len(classes))).decision_function(queries)


@every_method
@seeded
@given(problems())
def test_a_change_of_basis_changes_nothing(method, problem):
    classes, queries, random = problem
    turn = ortho_group.rvs(FEATURES, random_state=random)
    turned = scores(method(), [x @ turn for x in classes], [x @ turn for x in queries])
    assert turned == pytest.approx(scores(method(), classes, queries), abs=1e-6)


@every_method
@seeded
@given(problems())
def test_the_order_of_the_views_changes_nothing(method, problem):
    classes, queries, random = problem
    shuffled = scores(method(), *([random.permutation(x) for x in sets] for sets in (classes, queries)))
    assert shuffled == pytest.approx(scores(method(), classes, queries), abs=1e-6)


@pytest.mark.parametrize(("kernel_method", "linear_method"), [(KMSM, MSM), (KCMSM, CMSM)])
@seeded
@given(problems())
def test_a_linear_kernel_gives_the_linear_method(kernel_method, linear_method, problem):
    expected = scores(linear_method(), *problem[:2])
    assert scores(kernel_method(kernel="linear"), *problem[:2]) == pytest.approx(expected, abs=1e-6)


@every_method
@seeded
@given(problems())
def test_similarity_lies_within_0_and_1_and_falls_with_t(method, problem):
    classes, queries, _ = problem
    by_t = np.array([scores(method(n_angles=t), classes, queries + classes) for t in (1, 2, 5, None)])
    assert by_t.min() >= 0
    assert by_t.max() <= 1
    assert (np.diff(by_t, axis=0) <= 1e-9).all()


@every_method
def test_computes_the_equations_of_the_paper(method):
    classes, query = turning_classes(5), turning_views(2, range(5, 100, 10), seed=1)
    dimensions = {"sigma2": 0.3, "class_dim": 6, "difference_dim": 24, "reference_dim": 5}
    model = method(input_dim=4, n_angles=3)
    model.set_params(**{name: value for name, value in dimensions.items() if name in model.get_params()})
    expected = Transcription(classes, method.method, **dimensions).similarities(query, 4, 3)
    assert scores(model, classes, [query])[0] == pytest.approx(expected, abs=1e-9)


def test_the_angles_are_scipys_for_classes_of_unequal_rank():
    first, second, query = (np.random.default_rng(n).normal(size=(n, 9)) for n in (2, 5, 3))
    model = MSM(input_dim=3).fit([first, second], [0, 1])
    [found] = model.canonical_angles([query])
    for angles, views in zip(found, (first, second), strict=True):
        assert angles == pytest.approx(np.sort(subspace_angles(views.T, query.T)))
    assert model.decision_function([query])[0] == pytest.approx([np.mean(np.cos(a) ** 2) for a in found])


def test_a_large_training_set_is_still_exact():
    assert len(KMSM().fit(turning_classes(20, views=100), range(20)).references_.anchors) == 2000
