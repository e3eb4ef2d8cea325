import cv2
import numpy as np
import pytest

from rtrecog.demo.render import Pose
from rtrecog.drawing.pen import resized
from rtrecog.enrollment.checking import CannotTell
from rtrecog.enrollment.clips import capture_clip
from rtrecog.settings import EnrollmentSettings
from tests.enrollment.filming import (
    BENCH,
    SKINS,
    area_ratio,
    empty,
    frames,
    holding,
    network,
    person,
    share_coloured,
    standing,
    turning,
    with_arm,
)


def captured(images, box=None, **settings):
    return capture_clip(frames(images), EnrollmentSettings(**settings), network(), box)


def a_turn(name="mug"):
    return turning(name, range(0, 420, 6))


def reaching():
    return [with_arm(standing("mug"), (170, 150 + number)) for number in range(8)]


@pytest.mark.parametrize(
    "clip",
    [
        lambda: empty(1) + a_turn(),
        lambda: empty(0.1) + a_turn(),
        lambda: empty(1) + reaching() + a_turn() + reaching() + empty(1),
        lambda: a_turn() + reaching() + empty(1),
    ],
    ids=["cut in", "one empty frame", "put down and taken away", "empty only at the end"],
)
def test_a_turn_on_a_bench(clip):
    capture = captured(clip())
    assert len(capture.views) == 36 and None not in [view.angle for view in capture.views]
    assert area_ratio(capture.views, "mug") == pytest.approx(1, abs=0.15)
    assert share_coloured(capture.views, SKINS["tan"]) < 0.002
    assert np.abs(capture.scenes[0].astype(int) - BENCH.empty).max() < 10


@pytest.mark.parametrize("skin", SKINS.values(), ids=SKINS)
@pytest.mark.slow
def test_a_person_who_holds_the_object_up_is_no_part_of_it(skin):
    capture = captured([person(n, skin) for n in range(12)] + [holding("can", n, skin) for n in range(45)])
    assert share_coloured(capture.views, skin) + share_coloured(capture.views, (90, 60, 40)) < 0.02
    assert area_ratio(capture.views, "can") == pytest.approx(1, abs=0.2)
    assert len(capture.scenes) == 6


@pytest.mark.parametrize("name", ["cube", "carton"])
@pytest.mark.slow
def test_an_object_that_is_never_absent_is_not_taken_for_the_scene(name):
    capture = captured([standing(name)] * 6 + a_turn(name))
    assert len(capture.views) >= 24 and None not in [view.angle for view in capture.views]
    assert area_ratio(capture.views, name) == pytest.approx(1, abs=0.2)
    assert max(view.image.shape[1] for view in capture.views) < 220


@pytest.mark.slow
def test_an_object_that_is_held_from_the_first_frame_is_not_taken_for_the_person():
    views = captured([holding("mug", number, SKINS["tan"]) for number in range(45)]).views
    assert share_coloured(views, SKINS["tan"]) < 0.03 and area_ratio(views, "mug") == pytest.approx(
        1, abs=0.25
    )


def test_a_box_says_which_of_two_turning_things_is_meant():
    pairs = [
        (Pose("mug", angle, 0.27, size=0.5), Pose("cube", angle, 0.75, size=0.5))
        for angle in range(0, 360, 12)
    ]
    views = captured([BENCH.frame(*pair) for pair in pairs], BENCH.box(pairs[0][0])).views
    true = np.mean([np.count_nonzero(BENCH.mask(mug)) for mug, _ in pairs])
    assert len(views) > 20 and share_coloured(views, (255, 255, 255), 30) < 0.3
    assert np.mean([np.count_nonzero(view.mask) for view in views]) == pytest.approx(true, rel=0.15)


@pytest.mark.slow
def test_a_camera_in_the_hand():
    sway = [round(10 + 10 * np.sin(number / 5)) for number in range(70)]
    capture = captured(
        [image[x : x + 220, x : x + 300] for x, image in zip(sway, a_turn("carton"), strict=True)]
    )
    assert len(capture.views) > 20 and area_ratio(capture.views, "carton") == pytest.approx(1, abs=0.2)


def test_blurred_frames_are_left_out():
    images = [
        cv2.blur(image, (9, 9)) if number % 5 == 2 else image for number, image in enumerate(a_turn("can"))
    ]
    details = [cv2.Laplacian(view.image, cv2.CV_32F).std() for view in captured(empty(1) + images).views]
    assert min(details) > 0.5 * np.median(details)


def test_a_long_clip_is_sampled_from_end_to_end():
    capture = captured(empty(20) + [image for image in a_turn() for _ in range(8)], views=12)
    assert len(capture.views) == 12 and {view.angle // 120 for view in capture.views} == {0, 1, 2}


def test_one_empty_frame_helps_however_long_the_clip():
    capture = captured(empty(0.1) + a_turn() * 20, views=6)
    assert np.abs(capture.scenes[0].astype(int) - BENCH.empty).max() < 10


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_least_of_clips_gives_a_view(count):
    assert captured(a_turn()[:count]).views[0].mask is not None


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("size", [(3, 2), (400, 8)])
def test_a_clip_too_small_to_show_anything_is_refused(count, size):
    with pytest.raises(CannotTell):
        captured([resized(image, *size) for image in empty()[:count]])
