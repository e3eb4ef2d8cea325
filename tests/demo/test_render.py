import cv2
import numpy as np
import pytest

from rtrecog.demo.render import NAMES, Bench, Pose, turntable, views_of, visit, write_clip


@pytest.mark.parametrize("name", NAMES)
def test_a_turn_shows_other_sides_and_comes_back(name):
    bench = Bench(320, 240)
    start, turned, back = (bench.frame(Pose(name, angle)) for angle in (10, 100, 370))
    assert cv2.absdiff(start, turned).max() > 80
    assert (cv2.absdiff(start, back) > 10).mean() < 0.001


def test_the_mask_covers_what_was_drawn():
    bench, pose = Bench(320, 240), Pose("can", x=0.3)
    changed = cv2.absdiff(bench.frame(pose), bench.empty).max(axis=2) > 50
    mask = bench.mask(pose) > 0
    assert (changed & mask).sum() / (changed | mask).sum() > 0.85
    assert bench.box(pose).centre == pytest.approx((96, 130), abs=4)


def test_views_carry_their_angles_and_masks():
    views = views_of("mug", 4, start=45)
    assert [view.angle for view in views] == [45, 135, 225, 315]
    assert all(
        view.mask.shape == view.image.shape[:2] and 0.2 < view.mask.mean() / 255 < 0.7 for view in views
    )


def test_a_visit_slides_in_from_outside_the_picture():
    bench = Bench(320, 240)
    frames = list(visit(bench, Pose("cube"), frames=2, slide=3))
    shown = [cv2.absdiff(frame, bench.empty).max() > 20 for frame in frames]
    assert (shown[0], shown[3], shown[-1], len(shown)) == (False, True, False, 8)


def test_a_clip_holds_every_frame(tmp_path):
    frames = list(turntable(Bench(160, 120), "can", frames_per_turn=8, turns=1, empty=2))
    capture = cv2.VideoCapture(str(write_clip(tmp_path / "can.mp4", frames)))
    read = [capture.read() for _ in range(11)]
    assert [ok for ok, _ in read] == [True] * 10 + [False]
    assert np.mean(cv2.absdiff(read[9][1], frames[9])) < 5
