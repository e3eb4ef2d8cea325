import numpy as np
import pytest

from rtrecog.subspace.references import METHODS, fit_references
from rtrecog.subspace.window import SlidingWindow
from tests.transcription import Transcription
from tests.turning import turning_classes, turning_views

DIMENSIONS = {"sigma2": 0.3, "class_dim": 6, "difference_dim": 24, "reference_dim": 5}
CLASSES = turning_classes(5)
every_method = pytest.mark.parametrize("method", METHODS)


def window_of(method, frames, **options):
    window = SlidingWindow(fit_references(CLASSES, method, **DIMENSIONS), 10, **options)
    for frame in frames:
        window.push(frame)
    return window


@every_method
def test_follows_the_transcription_through_repeats_and_black_frames(method):
    turn = turning_views(1, range(0, 360, 15), seed=1).astype(np.float32)
    frames = np.vstack([0 * turn[:2], turn[:12], np.repeat(turn[12:14], 11, axis=0), 0 * turn[:3], turn[14:]])
    paper = Transcription(CLASSES, method, **DIMENSIONS)
    window = window_of(method, [], input_dim=4, n_angles=3)
    for count, frame in enumerate(frames, 1):
        window.push(frame)
        seen = frames[:count][frames[:count].any(axis=1)][-10:]
        assert len(window) == len(seen)
        assert window.similarities() == pytest.approx(paper.similarities(seen, 4, 3), abs=1e-3)


@pytest.mark.slow
def test_does_not_drift_in_100_000_updates():
    frames = turning_views(3, np.arange(100_000) * 7.3, seed=1).astype(np.float32)
    window = window_of("kcmsm", frames, input_dim=4, n_angles=3)
    expected = Transcription(CLASSES, "kcmsm", **DIMENSIONS).similarities(frames[-10:], 4, 3)
    assert window.similarities() == pytest.approx(expected, abs=1e-3)


@every_method
def test_a_still_object_has_rank_one(method):
    assert window_of(method, [CLASSES[0][0]] * 12, input_dim=7).rank == 1
    assert window_of(method, turning_views(0, [40] * 12)).rank == 1  # with the sensor's noise
    assert window_of(method, turning_views(0, range(0, 360, 30))).rank > 2


@every_method
@pytest.mark.parametrize("count", [3, 10, 14])
def test_equals_the_whole_set_matched_at_once(method, count):
    frames = CLASSES[2][:count]
    window = window_of(method, frames)
    assert window.energies() == pytest.approx(window.references.energies(frames[-10:]), abs=1e-4)
    assert window.similarities() == pytest.approx(window.references.similarities(frames[-10:]), abs=1e-4)


def test_clearing_forgets_the_last_object():
    window = window_of("kcmsm", CLASSES[0])
    window.clear()
    assert (len(window), window.rank, window.energies().shape) == (0, 0, (0, 5))
    assert not window.similarities().any()
    window.push(CLASSES[4][0])
    assert window.similarities() == pytest.approx(window.references.similarities(CLASSES[4][:1]), abs=1e-5)
