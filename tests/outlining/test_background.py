import cv2
import numpy as np
import pytest

from rtrecog.boxes import Box
from rtrecog.model.variations import clutter
from rtrecog.outlining.background import Background

PLACE = Box(60, 40, 36, 44)
ROOM = cv2.GaussianBlur(clutter(200, np.random.default_rng(1), shapes=80), (3, 3), 0) // 2 + 50
EMPTY = ROOM[20:140, 20:180]


def with_thing(scene, place=PLACE, colour=(20, 30, 210)):
    return cv2.rectangle(scene.copy(), place, colour, cv2.FILLED)


def watch(*stretches):
    """The last foreground, after each (seconds, picture or function of time) at ten frames a second."""
    rng, background, time = np.random.default_rng(0), None, 0.0
    for seconds, picture in stretches:
        for _ in range(round(seconds * 10)):
            image = picture(time) if callable(picture) else picture
            image = np.clip(image + rng.normal(0, 1.5, image.shape), 0, 255).astype(np.uint8)
            background = background or Background(image, time)
            foreground, time = background.update(image, time), time + 0.1
    return foreground


def assert_only_the_thing(foreground, place=PLACE):
    (outline,) = foreground.things
    assert outline.box.overlap(place) > 0.8
    assert not foreground.intruded


def test_a_still_object_is_never_absorbed_while_daylight_changes():
    def daylight(time):
        return with_thing(EMPTY) * np.array([1 + time / 400, 1, 1 - time / 200])

    assert_only_the_thing(watch((1, EMPTY), (60, daylight)))


@pytest.mark.parametrize("gain", [0.6, 1.4])
def test_a_jump_in_exposure_is_no_object(gain):
    assert not watch((1, EMPTY), (0.1, EMPTY * gain)).mask.any()


def test_a_shadow_is_no_part_of_the_object():
    shade = cv2.GaussianBlur(cv2.rectangle(np.ones((120, 160)), PLACE.shifted(18, 10), 0.65, -1), (0, 0), 3)
    assert_only_the_thing(watch((1, EMPTY), (1, with_thing(EMPTY * shade[..., None]))))


def test_a_grey_object_on_a_grey_bench_is_found():
    bench = np.full_like(EMPTY, 170)
    assert_only_the_thing(watch((1, bench), (1, with_thing(bench, colour=(125, 125, 125)))))


def test_an_object_in_the_first_frame_leaves_no_ghost():
    assert watch((1, with_thing(EMPTY)), (0.1, EMPTY)).things == []
    assert_only_the_thing(watch((1, with_thing(EMPTY)), (1, EMPTY), (0.2, with_thing(EMPTY))))


def test_a_bump_keeps_the_object_and_adds_none():
    bumped = with_thing(ROOM[24:144, 27:187], moved := PLACE.shifted(-7, -4))
    assert_only_the_thing(watch((1, EMPTY), (1, with_thing(EMPTY)), (1, bumped)), moved)


def test_a_camera_that_is_turned_elsewhere_learns_the_new_scene():
    elsewhere = 255 - EMPTY[::-1, :, ::-1]
    assert_only_the_thing(watch((1, EMPTY), (2, elsewhere), (0.2, with_thing(elsewhere))))


def test_an_arm_intrudes_and_is_no_object():
    foreground = watch((1, EMPTY), (0.2, with_thing(EMPTY, Box(70, 50, 25, 70))))
    assert foreground.intruded
    assert foreground.things == []
