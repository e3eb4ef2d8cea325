import numpy as np
import pytest
from scipy.stats import binomtest

from rtrecog.evaluation.charts import matrix_objects
from rtrecog.evaluation.metrics import Answer, Outcome, Pair, rate_of


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_independent_sets_get_wilsons_interval(hits):
    rate = rate_of([True] * hits + [False] * (20 - hits), [str(index) for index in range(20)])
    assert (rate.low, rate.high) == pytest.approx(
        binomtest(hits, 20).proportion_ci(method="wilson"), abs=1e-4
    )


def test_mistakes_that_all_come_from_one_object_widen_the_interval():
    hits = [False] * 10 + [True] * 90
    together, spread = rate_of(hits, np.repeat(range(10), 10)), rate_of(hits, np.tile(range(10), 10))
    assert together.rate == spread.rate == 0.9
    assert together.low < 0.7 < 0.8 < spread.low


def test_the_figures_of_a_small_outcome():
    answers = [
        Answer("a", "a", np.array([0.9, 0.5, 0.1]), True),
        Answer("a", "b", np.array([0.5, 0.7, 0.1]), True),
        Answer("b", "b", np.array([0.1, 0.9, 0.2]), False),
        Answer("c", "c", np.array([0.1, 0.6, 0.8]), True),
    ]
    left_out = [Answer("a", "b", np.ones(2), named) for named in (True, False, False, False, False)]
    outcome = Outcome("msm", ["a", "b", "c"], answers, left_out, [])
    rates = outcome.recognition, outcome.named_right, outcome.named_wrong, outcome.left_out_named
    assert [rate.rate for rate in rates] == [0.75, 0.5, 0.25, 0.2]
    assert outcome.strangers_named is None
    assert outcome.confusion.tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]
    assert outcome.confused_pairs(2) == [
        Pair("a", "b", 1, pytest.approx(0.1)),
        Pair("b", "c", 0, pytest.approx(0.2)),
    ]


def test_a_large_matrix_keeps_the_objects_with_mistakes():
    confusion = np.eye(100, dtype=int)
    confusion[90, 70] = 1
    assert matrix_objects(confusion).tolist() == [*range(38), 70, 90]
