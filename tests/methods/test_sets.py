"""One suite for every estimator: scikit-learn's conventions, rejection, and bad input."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from rtrecog.methods import CMSM, KCMSM, KMSM, MSM, ObjectSubspaces, UniversalSubspace
from tests.turning import turning_views

NAMES = ["mug", "cup", "box"]
SETS = [turning_views(i, range(7 * k, 360, 20 + 5 * k), seed=k) for k in range(3) for i in range(3)]
LABELS = NAMES * 3
GOOD = SETS[0]


@pytest.fixture(params=[MSM, CMSM, KMSM, KCMSM, UniversalSubspace, ObjectSubspaces])
def estimator(request):
    return request.param()


def test_cross_validates_over_sets_of_unequal_size(estimator):
    assert is_classifier(estimator)
    assert cross_val_score(estimator, SETS, LABELS, cv=3).tolist() == [1, 1, 1]


def test_clones_and_pickles(estimator):
    scores = estimator.fit(SETS, LABELS).decision_function(SETS)
    assert pickle.loads(pickle.dumps(estimator)).decision_function(SETS) == pytest.approx(scores)
    with pytest.raises(NotFittedError):
        clone(estimator).predict(SETS)


def test_grid_search_finds_the_bandwidth_that_works():
    search = GridSearchCV(KCMSM(), {"sigma2": [1e-9, 0.3]}, cv=3).fit(SETS, LABELS)
    assert search.best_params_ == {"sigma2": 0.3}


def test_pools_the_sets_that_share_a_label(estimator):
    pooled = clone(estimator).fit([np.vstack(SETS[i::3]) for i in range(3)], NAMES)
    assert estimator.fit(SETS, LABELS).decision_function(SETS) == pytest.approx(
        pooled.decision_function(SETS)
    )
    assert estimator.classes_.tolist() == sorted(NAMES)


@pytest.mark.parametrize("classes", [1, 2, 3])
def test_scores_are_always_sets_by_classes(estimator, classes):
    assert estimator.fit(SETS[:classes], range(classes)).decision_function(SETS).shape == (9, classes)


@pytest.mark.parametrize(
    ("labels", "unknown", "expected"),
    [(["a", "b"], None, ["a", "unknown"]), ([3, 4], None, [3, -1]), ([3, 4], "new", [3, "new"])],
)
def test_rejects_below_the_threshold(labels, unknown, expected):
    model = KMSM(threshold=0.6, unknown_label=unknown).fit(SETS[:2], labels)
    assert model.predict([SETS[3], SETS[5]]).tolist() == expected


def test_a_class_cannot_mark_rejection():
    with pytest.raises(ValueError, match="another unknown_label"):
        MSM(threshold=0.5).fit(SETS[:2], [-1, 1]).predict(SETS)


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ([], "no sets"),
        ([GOOD, np.empty((0, 40))], "Set 1 is empty"),
        ([GOOD, GOOD * np.nan], "Set 1 contains NaN"),
        ([GOOD, GOOD * np.inf], "Set 1 contains NaN or infinity"),
        ([GOOD, GOOD * 0], "Set 1 holds only zero"),
        ([GOOD, GOOD[:, :9]], "Set 1 has 9 features"),
        (GOOD[:2], "give a list of sets"),
    ],
)
def test_bad_sets_get_a_clear_error(estimator, sets, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(sets, [0, 1])
    with pytest.raises(ValueError, match=message):
        estimator.fit(SETS, LABELS).predict(sets)


@pytest.mark.parametrize(("labels", "message"), [([0], "2 sets but 1 labels"), ([0, np.nan], "label is NaN")])
def test_bad_labels_get_a_clear_error(estimator, labels, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(SETS[:2], labels)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MSM(reference_dim=0), "reference_dim must be a whole number"),
        (MSM(input_dim=2.5), "input_dim must be a whole number"),
        (MSM(reference_dim=41), "at most the number of features, which is 40"),
        (MSM(input_dim=3, n_angles=4), "n_angles=4 is impossible"),
        (CMSM(difference_dim=4, reference_dim=5), "at most difference_dim"),
        (KCMSM(class_dim=5, difference_dim=16), "at most classes × class_dim, which is 15"),
        (KCMSM(difference_dim=5000), "at most the number of views"),
        (KCMSM(sigma2=0), "sigma2 must be a positive"),
        (KMSM(kernel="cubic"), "kernel must be"),
        (KMSM(landmarks=-1), "landmarks must be"),
        (UniversalSubspace(n_components=0), "n_components must be"),
        (UniversalSubspace(technique="lda"), "technique must be"),
        (ObjectSubspaces(classifier="forest"), "classifier must be"),
    ],
    ids=str,
)
def test_impossible_parameters_get_a_clear_error(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(SETS, LABELS)
