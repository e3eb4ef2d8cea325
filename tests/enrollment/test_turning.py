import cv2
import numpy as np
import pytest

from rtrecog.demo.render import Pose
from rtrecog.enrollment.turning import TurnMeter
from tests.enrollment.filming import BENCH, FPS, standing


def watch(angles, picture):
    """The meter, and the angle at which it saw the turn close."""
    meter = TurnMeter()
    for number, angle in enumerate(angles):
        meter.see(*picture(round(angle)), number / FPS)
        if meter.period:
            return meter, angle
    return meter, None


def seen(name, every=360, off_centre=0.0):
    def picture(angle):
        place = {"x": 0.5 + off_centre * np.sin(np.radians(angle % 360))} if off_centre else {}
        return standing(name, angle % every, **place), BENCH.box(Pose(name, angle % every, **place))

    return picture


def worst_angle_error(meter, angles):
    found = np.array([meter.angle_at(number / FPS) for number in range(len(angles))])
    errors = [np.exp(1j * np.radians(found - sign * np.array(angles))) for sign in (1, -1)]
    return min(np.degrees(np.abs(np.angle(error / error.mean()))).max() for error in errors)


@pytest.mark.parametrize("step", [4, -7, 11])
def test_any_speed_in_either_direction(step):
    meter, stop = watch(np.arange(0, 200) * step, seen("can"))
    assert meter.period == pytest.approx(360 / abs(step) / FPS, rel=0.03) and 360 <= abs(stop) < 420


def test_an_object_off_centre():
    meter, _ = watch(range(0, 720, 7), seen("mug", off_centre=0.12))
    assert meter.period == pytest.approx(36 / 7, rel=0.03)


@pytest.mark.parametrize("name", ["carton", "mug"])
def test_a_back_that_is_not_the_front_does_not_end_the_turn(name):
    assert 360 <= watch(range(0, 720, 6), seen(name))[1] < 420


def test_a_box_that_repeats_exactly_at_half_a_turn():
    meter, stop = watch(range(0, 720, 6), seen("carton", every=180))
    assert meter.period == pytest.approx(6, rel=0.03) and stop >= 354


def test_a_cube_with_four_equal_faces_gets_no_angles_and_soon_shows_nothing_new():
    meter, _ = watch(range(0, 720, 6), seen("cube", every=90))
    assert meter.angle_at(1) is None and meter.nothing_new > 10


def test_a_look_that_never_changes_gets_no_angles():
    rng, (image, box) = np.random.default_rng(0), seen("vase")(0)
    noisy = lambda _: (cv2.add(image, rng.integers(0, 9, image.shape, np.uint8)), box)  # noqa: E731
    meter, _ = watch(range(100), noisy)
    assert meter.angle_at(1) is None and meter.progress < 0.1


@pytest.mark.parametrize(
    "angles",
    [
        [*range(0, 150, 6), *range(150, -300, -6)],
        [*range(0, 210, 6), *range(210, 90, -6), *range(90, 500, 6)],
        [*range(0, 150, 6), *[150] * 40, *range(150, 500, 6)],
    ],
    ids=["turns back for good", "turns back for a while", "pauses"],
)
def test_reversals_and_pauses_do_not_count_as_turning(angles):
    meter, stop = watch(angles, seen("can"))
    watched = angles[: len(angles) - angles[::-1].index(stop)]
    assert 360 <= np.ptp(watched) < 420 and worst_angle_error(meter, watched) < 12


def test_uneven_speed_still_ends_at_a_full_turn():
    angles = np.cumsum(6 + 3 * np.sin(np.arange(150) / 3))
    meter, stop = watch(angles, seen("can"))
    assert 360 <= stop - angles[0] < 420 and worst_angle_error(meter, angles[angles <= stop]) < 20
