from dataclasses import replace

import cv2
import numpy as np
import pytest

from rtrecog import Recognizer
from rtrecog.demo.render import Pose
from rtrecog.errors import UserError
from rtrecog.model.training import fit_model
from rtrecog.recognition.locating import Locator
from rtrecog.recognition.observing import observe_outline
from rtrecog.recognition.picture import Picture
from rtrecog.settings import Settings
from rtrecog.settings.recognition import RecognitionSettings
from tests.recognition.scenes import BENCH, EMPTY, events, labels, play, showing


@pytest.mark.parametrize("fps", [10, 30])
def test_a_visit_is_named_and_forgotten_within_half_a_second(model, fps):
    results = play(Recognizer(model), (1, EMPTY), (1, showing("mug")), (1, EMPTY), fps=fps)
    appeared, left = (event for result in results for event in result.events)
    assert (appeared.label, left.label, appeared.id) == ("mug", "mug", left.id)
    assert 1 < appeared.time <= 1.5 and 2 < left.time <= 2.5
    assert [sighting.state for sighting in results[fps + 2 * (fps == 30)].objects] == ["pending"]
    assert results[-1].objects == ()


def test_a_turning_object_keeps_one_visit_and_fills_its_window(model):
    results = play(Recognizer(model), (0.5, EMPTY), (2, lambda time: showing(Pose("carton", 130 * time))))
    assert events(results) == [("appeared", "carton")]
    assert len(results[-1].objects[0].views) > 4


def test_a_still_object_is_one_view(model):
    results = play(Recognizer(model), (0.5, EMPTY), (1.5, lambda _: showing("can")))
    assert len(results[-1].objects[0].views) == 1


def test_a_swapped_object_never_keeps_the_old_name(model):
    results = play(
        Recognizer(model), (1, EMPTY), (1, showing("mug")), (1, showing("vase")), (1, showing("can"))
    )
    assert events(results[:30]) == [("appeared", "mug"), ("left", "mug"), ("appeared", None)]
    assert sorted(events(results[30:])) == [("appeared", "can"), ("left", None)]
    assert not any("mug" in labels(result) for result in results[20:])


def test_several_objects_each_have_their_own_decision(model):
    row = [Pose(name, 31, x, size=0.36) for name, x in (("cube", 0.2), ("vase", 0.5), ("can", 0.8))]
    last = play(Recognizer(model), (0.5, EMPTY), (1, showing(*row)))[-1]
    assert labels(last) == ["cube", None, "can"]
    assert len({sighting.id for sighting in last.objects}) == 3


def test_an_object_in_the_first_frame_is_found(model):
    results = play(Recognizer(model), (1, showing("carton")), (2.5, EMPTY))
    assert events(results) == [("appeared", "carton"), ("left", "carton")]


@pytest.mark.parametrize(("name", "expected"), [("carton", [("appeared", "carton")]), ("vase", [])])
def test_an_object_in_a_hand_is_searched_for(model, name, expected):
    def held(time):
        x = 0.45 + 0.05 * np.sin(3 * time)
        return cv2.line(showing(Pose(name, 31, x)), (560, 520), (int(640 * x) + 50, 340), (70, 100, 150), 60)

    results = play(Recognizer(model), (1, EMPTY), (1.5, held))
    assert events(results) == expected
    assert results[-1].searching


def test_a_second_out_of_sight_is_no_end_of_the_visit_though_the_name_goes(model):
    mug = showing("mug")
    covered = cv2.rectangle(mug.copy(), (150, 0), (500, 480), (70, 100, 150), cv2.FILLED)
    results = play(Recognizer(model), (0.5, EMPTY), (1, mug), (1.2, covered), (1, mug))
    assert events(results) == [("appeared", "mug")]
    assert [labels(results[index]) for index in (14, 20, 26, 31)] == [["mug"], [], [], ["mug"]]


def test_a_search_does_not_overrule_a_clean_outline(model, monkeypatch):
    def found_anywhere(locator, model, picture, *_):
        box = BENCH.box(Pose("vase", 31))
        mug = observe_outline(
            model, Picture(showing("mug")), BENCH.box(Pose("mug", 31)), np.full((1, 1), 255, "u1")
        )
        assert mug.score > 0.5
        return [replace(mug, box=box, outlined=False)] if picture.image.std() != EMPTY.std() else []

    monkeypatch.setattr(Locator, "_searched", found_anywhere)
    assert events(play(Recognizer(model), (0.5, EMPTY), (2, showing("vase")))) == [("appeared", None)]


def test_an_outline_of_another_shape_counts_against_an_object(model):
    squat, slender = (np.pad(np.full((height, 50), 255, np.uint8), 5) for height in (50, 85))
    can = model.indices["can"]
    fit = model.looks.shape_fit
    assert fit(squat)[can] < 0.75 and fit(slender)[can] == fit(slender.T.copy())[can] == 1


def test_a_moving_camera_keeps_the_name(model):
    scene = cv2.resize(showing(Pose("cube", 31, size=0.4)), None, fx=1.4, fy=1.4)

    def panning(time):
        return scene[int(60 * time) :, int(100 * time) :][:480, :640]

    assert events(play(Recognizer(model), (2, panning))) == [("appeared", "cube")]


@pytest.mark.parametrize("locate", ["auto", "background", "search", "whole"])
def test_only_the_region_is_looked_at(model, locate):
    recognizer = Recognizer(model, RecognitionSettings(roi=(350, 130, 260, 260), locate=locate))
    pair = showing(Pose("cube", 31, 0.25, size=0.45), Pose("can", 31, 0.75, size=0.45))
    (sighting,) = play(recognizer, (0.5, EMPTY), (1, pair))[-1].objects
    assert sighting.label == "can"
    assert sighting.box.centre == pytest.approx((480, 260), abs=30)


def test_a_new_model_names_the_stranger_and_keeps_other_visits(samples, describer, model):
    recognizer = Recognizer(fit_model(samples[:1], describer, Settings()))
    pair = showing(Pose("mug", 31, 0.25, size=0.45), Pose("can", 31, 0.75, size=0.45))
    assert labels(play(recognizer, (0.5, EMPTY), (1, pair))[-1]) == ["mug", None]
    recognizer.use(model)
    assert events(play(recognizer, (1, pair), start=1.5)) == [("left", None), ("appeared", "can")]


def test_an_object_that_a_new_model_lacks_loses_its_name(samples, describer, model):
    recognizer, carton = Recognizer(model), showing("carton")
    assert labels(play(recognizer, (1.5, carton))[-1]) == ["carton"]
    recognizer.use(fit_model(samples[:1], describer, Settings()))
    assert events(play(recognizer, (1, carton), start=1.5)) == [("left", "carton")]


def test_a_change_of_size_ends_the_visits_and_starts_again(model):
    smaller = cv2.resize(showing("carton"), (480, 360))
    results = play(Recognizer(model), (0.5, EMPTY), (1, showing("carton")), (1, smaller))
    assert events(results) == [("appeared", "carton"), ("left", "carton"), ("appeared", "carton")]


@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (700, 2), (40, 40)])
def test_odd_frames_name_nothing(model, shape):
    rng = np.random.default_rng(0)
    assert (
        events(play(Recognizer(model), (1, lambda _: rng.integers(256, size=(*shape, 3), dtype="u1")))) == []
    )


@pytest.mark.parametrize("frame", [None, EMPTY[..., :2], EMPTY.astype(float), EMPTY[:0]])
def test_what_is_no_frame_is_refused(model, frame):
    with pytest.raises(ValueError, match="uint8 BGR"):
        Recognizer(model).update(frame)
    with pytest.raises(ValueError, match="uint8 BGR"):
        Recognizer(model).relearn_background([] if frame is None else frame)


def test_a_time_that_never_advances_does_not_freeze_recognition(model, caplog):
    recognizer = Recognizer(model)
    results = [recognizer.update(EMPTY if number < 15 else showing("mug"), 0.0) for number in range(45)]
    assert events(results) == [("appeared", "mug")] and "time stays" in caplog.text


def test_a_region_outside_the_picture_is_refused(model):
    with pytest.raises(UserError, match="outside the 640×480 picture"):
        Recognizer(model, RecognitionSettings(roi=(700, 0, 50, 50))).update(EMPTY)


def test_without_objects_things_are_still_sighted_and_keep_their_track_once_named(describer, model):
    recognizer = Recognizer(fit_model([], describer, Settings()))
    results = play(recognizer, (0.5, EMPTY), (1, showing("mug")))
    assert results[-1].objects[0].to_json()["best"] is None
    recognizer.use(model)
    results += play(recognizer, (1, showing("mug")), (1, EMPTY), start=1.5)
    came, _, named, left = (event for result in results for event in result.events)
    assert (came.label, named.label, came.track) == (None, "mug", named.track) and came.id != named.id
    assert left.box.overlap(BENCH.box(Pose("mug", 31))) > 0.7 and left.score > 0.5
    assert left.duration == pytest.approx(2.4 - named.time)
