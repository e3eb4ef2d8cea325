from itertools import groupby

import numpy as np
import pytest

from rtrecog.boxes import Box
from rtrecog.demo.render import Pose
from rtrecog.drawing import pen as drawing
from rtrecog.enrollment import guidance
from rtrecog.enrollment.display import draw_guidance, place_in_frame
from rtrecog.enrollment.session import Session
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.sources.frame import Frame
from tests.enrollment.filming import (
    BENCH,
    FPS,
    SKINS,
    area_ratio,
    circling,
    empty,
    frames,
    guided,
    holding,
    network,
    person,
    share_coloured,
    standing,
    turning,
    with_arm,
    with_platter,
)


def test_it_waits_for_the_hand_to_leave_and_stops_after_one_turn():
    placing = [with_arm(standing("mug"), (170, 150 + number)) for number in range(15)]
    session, said = guided(empty() + placing + turning("mug", range(0, 900, 6)))
    stages = [stage for stage, _ in groupby(each.stage for each in said)]
    assert stages == ["settling", "learning", "waiting", "capturing", "done"]
    assert len(said) < 32 + 15 + 80
    assert session.seconds_per_turn == pytest.approx(6, rel=0.03)
    capture = session.finish()
    angles = sorted(view.angle for view in capture.views)
    assert len(angles) == 36 and np.diff([*angles, angles[0] + 360]).max() <= 60
    assert share_coloured(capture.views, SKINS["tan"]) < 0.002
    assert area_ratio(capture.views, "mug") == pytest.approx(1, abs=0.15)
    assert len(capture.scenes) == 1


def test_the_scene_is_learnt_only_once_the_exposure_has_settled():
    dawn = [(empty()[0] * gain).astype(np.uint8) for gain in np.linspace(0.2, 1, 20)]
    _, said = guided(dawn + empty())
    assert {each.stage for each in said[:20]} == {"settling"} and said[-1].stage == "waiting"


def test_an_object_that_does_not_turn_gets_a_warning_a_time_limit_and_no_angles():
    session, said = guided(empty() + [standing("mug")] * 100, time_limit=6)
    assert said[-2].warning == guidance.NOT_MOVING and said[-1].done
    assert [view.angle for view in session.finish().views] == [None]


@pytest.mark.parametrize("pointed", [False, True])
@pytest.mark.slow
def test_an_object_that_looks_alike_all_round_finishes_by_itself(pointed):
    session = Session(Settings(), network())
    if pointed:
        session.point(BENCH.box(Pose("vase")))
    said = [session.feed(f) for f in frames(empty() * (not pointed) + turning("vase", range(0, 2200, 10)))]
    assert said[-1].done and said[-1].coverage == 1 and any(0.4 < each.coverage < 0.6 for each in said)
    assert area_ratio(session.finish().views, "vase") == pytest.approx(1, abs=0.2)


def test_a_long_pause_does_not_end_the_turn_of_an_object_whose_sides_differ():
    session, said = guided(empty() + turning("mug", [*range(0, 150, 6), *[150] * 170, *range(150, 500, 6)]))
    assert said[-1].done and session.seconds_per_turn and not session.findings


@pytest.mark.parametrize(
    ("pose", "light", "warning"),
    [
        ({"x": 0.03}, 1, guidance.CUT_OFF),
        ({"size": 0.12}, 1, guidance.TOO_SMALL),
        ({}, 0.2, guidance.TOO_DARK),
        ({}, 1, None),
    ],
)
def test_it_says_what_is_wrong(pose, light, warning):
    images = empty() + turning("can", range(0, 240, 6), **pose)
    session, said = guided([(image * light).astype(np.uint8) for image in images], mode="turntable")
    assert (said[-1].stage, said[-1].warning) == ("capturing", warning)
    assert session.findings == ([guidance.FINDINGS[warning]] if warning else [])


def test_an_object_that_was_there_from_the_start_is_not_enrolled_as_its_gap():
    session, _ = guided([standing("mug")] * 32 + empty(4.5) + turning("mug", range(0, 500, 6)))
    assert session.seconds_per_turn == pytest.approx(6, rel=0.03)
    assert area_ratio(session.finish().views, "mug") == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("spinning_already", [True, False])
@pytest.mark.slow
def test_a_patterned_platter_is_no_part_of_the_object(spinning_already):
    before = [with_platter(6 * number * spinning_already) for number in range(32)]
    session, said = guided(before + [with_platter(angle, "mug") for angle in range(192, 900, 6)])
    views = session.finish().views
    assert said[-1].done and session.seconds_per_turn == pytest.approx(6, rel=0.03)
    assert share_coloured(views, (200, 40, 160)) + share_coloured(views, (200, 200, 20)) < 0.01
    assert area_ratio(views, "mug") == pytest.approx(1, abs=0.2)


@pytest.mark.slow
def test_by_hand_inside_the_guide_box():
    skin = SKINS["dark"]
    alone = [person(number, skin) for number in range(40)]
    session, said = guided(alone + [holding("carton", number, skin) for number in range(45)] * 4)
    assert said[39].stage == "waiting" and said[39].guide and said[-1].done and said[-1].coverage == 1
    capture = session.finish()
    assert len(capture.views) > 30 and {view.angle for view in capture.views} == {None}
    assert share_coloured(capture.views, skin) + share_coloured(capture.views, (90, 60, 40)) < 0.02
    assert len(capture.scenes) > 1


@pytest.mark.parametrize("pointing", ["drag", "click", "nobody"])
@pytest.mark.slow
def test_a_camera_that_circles_a_still_object_in_clutter(pointing):
    images, poses = circling("mug", 60)
    session, box = Session(Settings(), network()), BENCH.box(poses[0])
    if pointing != "nobody":
        session.point(box if pointing == "drag" else Box.around(box.centre, 1, 1))
    said = [session.feed(frame) for frame in frames((images + images[::-1]) * 2)]
    assert said[-1].done and said[-1].coverage == 1
    views = session.finish().views
    true = np.mean([np.count_nonzero(BENCH.mask(pose)) for pose in poses])
    assert len(views) > 20 and np.mean([np.count_nonzero(v.mask) for v in views]) == pytest.approx(
        true, rel=0.2
    )


def test_a_box_drawn_on_the_mirrored_preview_is_the_same_place_in_the_frame():
    assert place_in_frame(Box(0, 90, 180, 135), BENCH.empty, mirrored=True) == (240, 40, 80, 60)
    assert place_in_frame(Box(800, 90, 1, 1), BENCH.empty, mirrored=False) is None


def test_manual_steps_take_one_view_for_each_key_press():
    session = Session(Settings(enrollment={"mode": "steps", "views": 4}), network())
    clock = iter(range(1000))

    def show(images):
        return [session.feed(Frame(image, n := next(clock), n / FPS)) for image in images][-1]

    said = show(empty() + [standing("cube")] * 20)
    for step in 1, 2, 3:
        assert len(show([standing("cube", 90 * step)] * 10).thumbnails) == step and "90°" in said.text
        session.advance()
        said = show([standing("cube", 90 * step)] * 10)
    assert said.done and [view.angle for view in session.finish().views] == [0, 90, 180, 270]


def test_places_are_given_in_the_whole_frame_whatever_the_region():
    session = Session(Settings(recognition={"roi": (60, 20, 220, 220)}), network())
    said = [session.feed(frame) for frame in frames(empty() + [standing("can")] * 12)][-1]
    points = np.concatenate(said.outline)
    assert (points.min(axis=0) + points.max(axis=0)) / 2 == pytest.approx((160, 130), abs=6)


def test_nothing_shown_is_an_error():
    session, said = guided(empty(8), time_limit=2)
    assert said[-1].done
    with pytest.raises(UserError, match="no object was seen"):
        session.finish()


def test_the_drawing_shows_progress_and_leaves_the_frame_alone():
    images = empty() + turning("mug", range(0, 200, 6))
    _, said = guided(images)
    frame = images[-1].copy()
    early, late = (draw_guidance(frame, each, "кружка", drawing.Pen()) for each in (said[0], said[-1]))
    assert not (early == drawing.GREEN).all(axis=2).any() and (late == drawing.GREEN).all(axis=2).sum() > 500
    assert np.array_equal(frame, images[-1])
