"""The network is spent only where it tells something new. Its passes are counted, and nothing is timed."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import cv2
import numpy as np
import pytest

from rtrecog import Recognizer
from rtrecog.demo.render import Pose
from rtrecog.features.crops import SIDE
from rtrecog.features.maps import NetworkMaps
from tests.recognition.scenes import EMPTY, arrivals, labels, play, showing

SKIN = 70, 100, 150


@pytest.fixture
def passes(model, monkeypatch):
    """For each pass from now on, "crop" or "search"."""
    made, run = [], NetworkMaps.__call__

    def counted(network, image):
        made.append("crop" if image.shape[:2] == (SIDE, SIDE) else "search")
        return run(network, image)

    monkeypatch.setattr(NetworkMaps, "__call__", counted)
    return made


def waving(*names, **pose):
    def picture(time):
        x = 0.45 + 0.02 * np.sin(6 * time)
        held = showing(*(Pose(name, 31, x, **pose) for name in names))
        return cv2.line(held, (560, 520), (int(640 * x) + 50, 340), SKIN, 90)

    return picture


def test_a_hand_that_keeps_to_its_poses_is_not_searched_again_and_again(model, passes):
    play(recognizer := Recognizer(model), (0.5, EMPTY), (1.5, waving()))
    assert passes.count("search") > 2
    passes.clear()
    play(recognizer, (3, waving()), start=2)
    assert len(passes) <= 2


def test_an_object_that_comes_back_to_a_searched_place_is_found_again(model):
    shown, away = (1, waving("carton")), (2.5, waving())
    results = play(Recognizer(model), (0.5, EMPTY), away, shown, away, shown)
    assert arrivals(results) == ["carton", "carton"]
    assert labels(results[35]) == labels(results[70]) == ["carton"]


def test_a_named_object_in_a_hand_is_followed_without_the_network(model, passes):
    play(recognizer := Recognizer(model), (0.5, EMPTY), (1, waving("carton")))
    passes.clear()
    assert all(labels(result) == ["carton"] for result in play(recognizer, (3, waving("carton")), start=1.5))
    assert 1 <= passes.count("crop") <= 6


def test_a_small_object_in_a_hand_is_found_from_a_usual_search(model, passes):
    play(recognizer := Recognizer(model), (0.5, EMPTY), (1.5, waving()))
    passes.clear()
    assert labels(play(recognizer, (0.6, waving("cube", size=0.2)), start=2)[-1]) == ["cube"]
    assert passes.count("search") == 1


def test_at_a_cameras_rate_no_frame_gets_both_a_search_and_its_follow_up(model, passes):
    recognizer, each = Recognizer(model), []
    for number in range(30):
        passes.clear()
        result = recognizer.update(waving("carton")(number / 30) if number > 14 else EMPTY)
        each.append(set(passes))
    assert labels(result) == ["carton"] and {"search", "crop"} not in each


def test_of_the_ways_to_cut_two_things_apart_only_the_best_is_described(model, passes):
    play(recognizer := Recognizer(model), (0.5, EMPTY))
    passes.clear()
    both = showing(Pose("cube", 10, 0.3, 0.54, 0.45), Pose("carton", 10, 0.5, 0.54, 0.45))
    assert labels(play(recognizer, (1, both), start=0.5)[-1]) == ["cube", "carton"]
    assert passes == ["crop"] * 3


def test_a_photo_of_one_sure_object_takes_two_passes_and_a_small_second_one_is_still_found(model, passes):
    mug, recognizer = Pose("mug", 31, 0.35), Recognizer(model)
    assert labels(recognizer.detect(showing(mug))) == ["mug"] and len(passes) == 2
    assert labels(recognizer.detect(showing(mug, Pose("cube", 31, 0.8, 0.6, 0.13)))) == ["mug", "cube"]


def test_named_things_on_a_calm_backdrop_need_no_close_search(model, passes):
    photo = showing(Pose("mug", 31, 0.25, size=0.35), Pose("carton", 31, 0.72, size=0.35))
    assert sorted(labels(Recognizer(model).detect(photo))) == ["carton", "mug"]
    assert passes.count("search") == 1


def test_two_threads_can_be_in_the_network_at_once(describer, monkeypatch):
    both, run = Barrier(2, timeout=30), NetworkMaps.__call__
    monkeypatch.setattr(NetworkMaps, "__call__", lambda *arguments: (both.wait(), run(*arguments))[1])
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(describer.cells, [EMPTY, EMPTY])
    assert np.array_equal(first.grid, second.grid)
