import numpy as np
import pytest

from rtrecog.subspace.references import METHODS, References, fit_references
from tests.transcription import Transcription
from tests.turning import turning_classes, turning_views

DIMENSIONS = {"sigma2": 0.3, "class_dim": 6, "difference_dim": 24, "reference_dim": 5}
QUERY = turning_views(2, range(5, 100, 10), seed=1)
every_method = pytest.mark.parametrize("method", METHODS)


def awkward_galleries():
    classes = turning_classes(5)
    return {
        "plain": classes,
        "lone": classes[:1],
        "unequal": [classes[0][:1], classes[1][:3], *classes[2:]],
        "repeats and zeros": [np.vstack([views[:4], views[:4], 0 * views[:1]]) for views in classes],
        "twins": [classes[0], *classes],
    }


@every_method
@pytest.mark.parametrize("gallery", awkward_galleries())
@pytest.mark.parametrize("n_angles", [1, 3, 9])
def test_agrees_with_the_transcription(method, gallery, n_angles):
    classes = awkward_galleries()[gallery]
    expected = Transcription(classes, method, **DIMENSIONS).similarities(QUERY, 4, n_angles)
    references = fit_references(classes, method, **DIMENSIONS)
    assert references.similarities(QUERY, 4, n_angles) == pytest.approx(expected, abs=1e-3)


@every_method
@pytest.mark.parametrize("landmarks", [None, 100])
def test_defaults_name_every_object(method, landmarks):
    references = fit_references(turning_classes(8, views=80), method, landmarks=landmarks)
    for index in range(8):
        views = turning_views(index, range(7, 90, 10), seed=1)
        assert references.similarities(views).argmax() == index
        assert (references.energies(views).argmax(axis=1) == index).all()


@pytest.mark.parametrize("method", ["kmsm", "kcmsm"])
def test_landmarks_come_close_to_exact_training(method):
    classes = turning_classes(5, views=90)
    exact = fit_references(classes, method, **DIMENSIONS)
    approximate = fit_references(classes, method, landmarks=200, **DIMENSIONS)
    assert len(approximate.anchors) == 200
    assert approximate.similarities(QUERY, 4) == pytest.approx(exact.similarities(QUERY, 4), abs=0.02)


def test_a_large_gallery_gets_landmarks_by_itself():
    assert len(fit_references(turning_classes(20, views=100), "kmsm").anchors) == 1024


def test_landmarks_may_repeat():
    classes = [np.repeat(views[:2], 50, axis=0) for views in turning_classes(3)]
    references = fit_references(classes, "kcmsm", landmarks=40)
    assert references.similarities(classes[1]).argmax() == 1


@every_method
def test_one_view_of_one_object_is_a_gallery(method):
    assert fit_references([QUERY[:1]], method).similarities(QUERY[:1]) == pytest.approx([1], abs=1e-5)


@every_method
def test_survives_the_trip_through_arrays(method):
    references = fit_references(turning_classes(4), method)
    arrays = references.to_arrays()
    assert all(array.dtype == np.float32 for array in arrays.values() if array.ndim)
    assert (References.from_arrays(arrays).similarities(QUERY) == references.similarities(QUERY)).all()


def test_a_stranger_keeps_little_energy_though_its_angles_are_small():
    references = fit_references(turning_classes(1), "kcmsm")
    own, stranger = turning_views(0, [5, 15], seed=1), turning_views(7, [5, 15])
    assert references.similarities(stranger)[0] > 0.9
    assert references.energies(stranger).max() < 0.5 < 0.9 < references.energies(own).min() <= 1


@every_method
def test_black_frames_match_nothing(method):
    references = fit_references(turning_classes(3), method)
    assert not references.similarities(np.zeros((2, 40)), n_angles=2).any()
    assert not references.energies(np.zeros((2, 40))).any()


def test_a_large_offset_costs_no_precision():
    classes = [views + 100 for views in turning_classes(5)]
    expected = Transcription(classes, "kcmsm", **DIMENSIONS).similarities(QUERY + 100, 4, 3)
    found = fit_references(classes, "kcmsm", **DIMENSIONS).similarities(QUERY + 100, 4, 3)
    assert found == pytest.approx(expected, abs=1e-3)
