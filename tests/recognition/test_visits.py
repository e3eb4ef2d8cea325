"""One thing, one visit."""

import cv2
import numpy as np
import pytest

from rtrecog import Gallery, Recognizer
from rtrecog.demo.render import Pose
from rtrecog.recognition import locating
from rtrecog.sources.sets import open_clip
from tests.recognition.scenes import BENCH, EMPTY, arrivals, events, labels, play, showing

THINGS = pytest.mark.parametrize(("name", "label"), [("mug", "mug"), ("vase", None)])


def dimmed(picture, gain):
    return cv2.convertScaleAbs(picture, alpha=gain)


def greyed(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def with_hand(picture):
    arm = cv2.line(picture.copy(), (440, 560), (320, 290), (120, 150, 205), 100)
    return cv2.ellipse(arm, (320, 250), (70, 85), 0, 0, 360, (125, 155, 210), cv2.FILLED)


def clock(time, boxed):
    picture = cv2.rectangle(showing(), (10, 8), (330, 44), (0, 0, 0), cv2.FILLED) if boxed else showing()
    text = f"2027-03-04 {9 + int(time) // 10:02}:{(59 + int(time) // 10) % 60:02}:{(50 + int(time)) % 60:02}"
    return cv2.putText(picture, text, (16, 36), 0, 0.85, (255,) * 3 if boxed else (0,) * 3, 2)


def flicker(time):
    bands = 1 + 0.1 * np.sin(np.arange(480) / 25 + 7 * time)
    return (showing() * bands[:, None, None]).clip(0, 255).astype(np.uint8)


def compressed(time):
    return cv2.imdecode(
        cv2.imencode(".jpg", showing(), [cv2.IMWRITE_JPEG_QUALITY, 8 + int(time * 9) % 30])[1], 1
    )


@pytest.mark.parametrize(
    "scene",
    [lambda time: clock(time, True), lambda time: clock(time, False), flicker, compressed],
    ids=["clock in a box", "bare clock", "flicker", "compression"],
)
def test_no_visit_comes_from_the_camera_itself(model, scene):
    assert events(play(Recognizer(model), (14, scene), fps=4)) == []


@THINGS
@pytest.mark.parametrize(
    "change",
    [
        lambda picture, _: with_hand(picture),
        lambda picture, _: dimmed(picture, 0.02),
        lambda picture, _: greyed(picture),
        lambda picture, progress: dimmed(picture, 1 - 0.96 * np.sin(np.pi * progress)),
    ],
    ids=["hand", "light switch", "night mode", "dusk and dawn"],
)
def test_a_visit_lasts(model, name, label, change):
    there = showing(name)
    during = 5, lambda time: change(there, (time - 2) / 5)
    results = play(Recognizer(model), (1, EMPTY), (1, there), during, (1.5, there))
    assert events(results) == [("appeared", label)] and labels(results[-1]) == [label]
    results = play(Recognizer(model), (1, EMPTY), (1, there), during, (1.5, there), (2.5, EMPTY))
    assert events(results) == [("appeared", label), ("left", label)]


def carrying(name, start, end, seconds):
    """A hand takes it from one pose to the other."""

    def picture(time):
        pose = Pose(
            name, *(np.interp(time, seconds, pair) for pair in zip(start, end, strict=True)), size=0.4
        )
        x, y = map(int, BENCH.box(pose).centre)
        return cv2.line(showing(pose), (x + 120, 560), (x, y + 20), (120, 150, 205), 90)

    return picture


@THINGS
def test_a_thing_that_a_hand_moves_to_another_place_stays_one_visit(model, name, label):
    start, end = (31, 0.25, 0.6), (150, 0.75, 0.45)
    here, there = (showing(Pose(name, *pose, 0.4)) for pose in (start, end))
    moved = 2, carrying(name, start, end, (2.4, 3.4))
    results = play(Recognizer(model), (1, EMPTY), (1, here), moved, (1.5, there))
    assert events(results) == [("appeared", label)] and labels(results[-1]) == [label]


def test_a_named_object_that_jumps_stays_one_visit(model):
    here, there = showing(Pose("mug", 31, 0.2, size=0.3)), showing(Pose("mug", 150, 0.65, size=0.3))
    assert events(play(Recognizer(model), (1, EMPTY), (1, here), (1, there))) == [("appeared", "mug")]


@THINGS
def test_what_stops_short_of_the_edge_is_not_leaving(model, name, label):
    def sliding(time):
        return showing(Pose(name, 31, np.interp(time, (2, 2.5), (0.5, 0.86)), size=0.3))

    covered = cv2.line(sliding(3), (560, 560), (560, 220), (120, 150, 205), 170)
    results = play(Recognizer(model), (1, EMPTY), (2.5, sliding), (1.5, covered), (1, sliding))
    assert events(results) == [("appeared", label)]


def test_a_stranger_that_a_hand_takes_away_has_left_when_the_hand_has(model):
    start, away = (31, 0.5, 0.5), (150, 0.9, 1.5)
    here, taken = showing(Pose("vase", *start, 0.4)), (1.5, carrying("vase", start, away, (2.4, 3)))
    results = play(Recognizer(model), (1, EMPTY), (1, here), taken, (0.5, EMPTY), (1, here))
    assert events(results) == [("appeared", None), ("left", None), ("appeared", None)]


def test_what_is_taken_in_the_dark_has_left_when_the_light_comes_back(model):
    mug = showing("mug")
    results = play(Recognizer(model), (1, EMPTY), (1, mug), (4, dimmed(mug, 0.02)), (1, EMPTY))
    assert events(results[:60]) == [("appeared", "mug")] and labels(results[25]) == []
    assert events(results[60:]) == [("left", "mug")]


def test_a_black_backdrop_is_not_darkness(model):
    black = np.zeros_like(EMPTY)
    vase = cv2.bitwise_and(showing("vase"), showing("vase"), mask=BENCH.mask(Pose("vase", 31)))
    results = play(Recognizer(model), (1, black), (1, vase), (1, black))
    assert events(results) == [("appeared", None), ("left", None)]


def test_what_was_in_the_first_frame_and_sways_is_no_stranger(model):
    def swaying(time):
        return showing(Pose("vase", 31, 0.5 + 0.02 * np.sin(3 * time), size=0.8))

    assert events(play(Recognizer(model), (4, swaying))) == []


def test_a_reflection_is_no_second_thing(model):
    def with_reflection(time):
        pose = Pose("can", 31, 0.2 + 0.15 * time, 0.45, 0.3)
        picture, box = showing(pose), BENCH.box(pose)
        below = box.shifted(0, box.height - 4).slices
        picture[below] = cv2.addWeighted(picture[below], 0.8, picture[box.slices][::-1], 0.2, 0)
        return picture

    assert arrivals(play(Recognizer(model), (0.5, EMPTY), (3, with_reflection))) == ["can"]


@pytest.mark.slow
def test_one_box_on_a_real_belt_is_one_visit(shared_data, tmp_path):
    gallery = Gallery(tmp_path / "gallery")
    gallery.add_tree(shared_data / "real/belt/enroll")
    recognizer = gallery.recognizer()
    with open_clip(shared_data / "real/belt/one-box.mp4") as frames:
        assert arrivals(recognizer.update(frame.image, frame.time) for frame in frames) == ["box_brown"]


def at(name, x, y=0.54, angle=10):
    return Pose(name, angle, x, y, 0.45)


@pytest.mark.parametrize("together", [True, False], ids=["together", "in turn"])
@pytest.mark.parametrize(
    ("poses", "expected"),
    [
        ([at("can", 0.35), at("can", 0.48, 0.58)], ["can", "can"]),
        ([at("can", 0.35), at("vase", 0.55, 0.58)], ["can", "unknown"]),
        ([at("cube", 0.3), at("carton", 0.5)], ["carton", "cube"]),
        ([at("bottle", 0.35), at("vase", 0.52)], ["unknown", "unknown"]),
        ([at("vase", 0.02), at("bottle", 0.5), at("can", 0.8)], ["can", "unknown", "unknown"]),
        ([at("carton", 0.96), at("vase", 0.5)], ["carton", "unknown"]),
    ],
    ids=["twins", "stranger beside", "touching", "two strangers", "stranger at the edge", "at the edge"],
)
def test_things_that_touch_or_are_cut_off_are_each_reported(model, poses, expected, together):
    first = EMPTY if together else showing(poses[0])
    assert arrivals(play(Recognizer(model), (0.5, EMPTY), (1, first), (3, showing(*poses)))) == expected


def fifty():
    names = ("mug", "can", "carton", "cube", "vase")
    return [
        Pose(names[i % 5], 40 * i, 0.07 + 0.096 * (i % 10), 0.12 + 0.19 * (i // 10), 0.1) for i in range(50)
    ]


def test_fifty_things_are_each_reported(model):
    assert len(play(Recognizer(model), (0.5, EMPTY), (1, showing(*fifty())))[-1].objects) == 50


def test_every_object_on_a_full_shelf_is_named_though_the_scene_was_never_empty(model):
    names = ["mug", "can", "carton", "cube"] * 4
    poses = [
        Pose(name, 40 * i, 0.13 + 0.185 * (i % 5), 0.2 + 0.3 * (i // 5), 0.16) for i, name in enumerate(names)
    ]
    results = play(Recognizer(model), (1.5, showing(*poses[:15])), fps=30)
    assert arrivals(results) == sorted(names[:15])


def test_too_many_things_are_said_to_be(model, monkeypatch, caplog):
    monkeypatch.setattr(locating, "MOST_THINGS", 5)
    play(Recognizer(model), (0.5, EMPTY), (0.3, showing(*fifty())))
    assert caplog.text.count("More than 5 things") == 1


def test_a_thing_is_not_unknown_while_it_comes_nearer(model):
    def approaching(time):
        return showing(Pose("carton", 31, 0.2 + 0.12 * time, size=0.06 * 1.9**time))

    assert arrivals(play(Recognizer(model), (0.5, EMPTY), (3, approaching))) == ["carton"]


def test_nothing_is_reported_in_an_ignored_area(model):
    recognizer = Recognizer(model, {"ignore": [(0, 100, 300, 330)], "roi": (20, 20, 600, 440)})
    pair = showing(at("cube", 0.25), at("can", 0.75))
    assert arrivals(play(recognizer, (0.5, EMPTY), (2, pair))) == ["can"]
    assert (
        recognizer.update_still(pair).objects[0].label
        == "can"
        == recognizer.update_still(pair).objects[-1].label
    )


def test_a_higher_strictness_takes_a_name_at_once(model):
    recognizer, mug = Recognizer(model), showing("mug")
    (named,) = play(recognizer, (0.5, EMPTY), (1, mug))[-1].objects
    recognizer.configure({"strictness": named.score - 0.02})
    assert events(play(recognizer, (0.5, mug), start=1.5)) == []
    recognizer.configure({"strictness": (1 + named.score) / 2})
    results = play(recognizer, (0.6, mug), start=2)
    assert events(results) == [("left", "mug"), ("appeared", None)] and labels(results[0]) == [None]


def test_the_empty_scene_outlasts_a_change_of_region(model):
    recognizer, vase = Recognizer(model), showing("vase")
    play(recognizer, (1, vase), (2.5, EMPTY), (1, vase))
    recognizer.configure({"roi": (120, 60, 400, 400)})
    assert events(play(recognizer, (1, vase), start=4.5)) == [("left", None), ("appeared", None)]


def test_what_outlasts_a_dead_camera_keeps_its_track_and_what_replaces_it_does_not(model):
    recognizer, left, right = Recognizer(model), at("mug", 0.25), at("can", 0.75)
    before = play(recognizer, (0.5, EMPTY), (1, showing(left, right)))[-1].objects
    assert len(recognizer.finish()) == 2
    after = play(recognizer, (1, showing(left, right._replace(name="carton"))), start=30)[-1].objects
    old, new = ({seen.label: seen for seen in objects} for objects in (before, after))
    assert new["mug"].track == old["mug"].track and new["mug"].id != old["mug"].id
    assert new["carton"].track not in [seen.track for seen in before]
