"""`detect` and `classify`, and what a Python user may hand them."""

from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import PIL.Image
import pytest

from rtrecog import Gallery, Recognizer, UserError
from rtrecog.demo.render import Bench, Pose
from rtrecog.model.variations import clutter
from rtrecog.outlining.photos import CLEAN
from rtrecog.recognition import photos
from rtrecog.recognition.photos import look_over
from rtrecog.views import View

BENCH = Bench()
ROW = [
    Pose(name, 31, x, size=0.33) for name, x in (("can", 0.15), ("vase", 0.38), ("mug", 0.62), ("can", 0.86))
]
MUG = BENCH.frame(Pose("mug", 31))


def test_every_enrolled_object_is_boxed_two_of_a_kind_too(model):
    found = sorted(Recognizer(model).detect(BENCH.frame(*ROW)).objects, key=lambda seen: seen.box.x)
    enrolled = [pose for pose in ROW if pose.name != "vase"]
    assert [seen.label for seen in found] == ["can", "mug", "can"]
    assert all(seen.box.overlap(BENCH.box(pose)) > 0.6 for seen, pose in zip(found, enrolled, strict=True))


@pytest.mark.parametrize("light", [1, 0.25])
def test_an_object_a_tenth_of_the_height_is_found_in_clutter(model, light):
    pose = Pose("cube", 31, 0.8, 0.3, size=0.13)
    assert BENCH.box(pose).height <= 52
    room = cv2.resize(clutter(480, np.random.default_rng(5), 40), (640, 480))
    photo = (cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), room) * light).astype(np.uint8)
    (seen,) = Recognizer(model).detect(photo).objects
    assert seen.label == Recognizer(model).classify(photo).label == "cube"
    assert seen.box.overlap(BENCH.box(pose)) > 0.5


def test_on_a_calm_backdrop_only_what_has_no_name_is_searched_closely(model, monkeypatch):
    mug, stranger = Pose("mug", 31, 0.2, size=0.4), Pose("vase", 31, 0.85, size=0.15)
    monkeypatch.setattr(photos, "cells_in", cells_in := Mock(wraps=photos.cells_in))
    (seen,) = Recognizer(model).detect(BENCH.frame(mug, stranger)).objects
    (area,) = (call.args[2] for call in cells_in.call_args_list)
    assert seen.label == "mug"
    assert BENCH.box(stranger).within(area) == BENCH.box(stranger)
    assert not area.overlap(BENCH.box(mug))


@pytest.mark.parametrize("clean", [CLEAN, 2], ids=["set off cleanly", "faintly"])
def test_more_is_asked_of_a_photo_on_the_enrolled_backdrop(tmp_path, monkeypatch, clean):
    monkeypatch.setattr("rtrecog.recognition.photos.CLEAN", clean)
    (gallery := Gallery(tmp_path)).add("mug", [BENCH.frame(Pose("mug", angle)) for angle in (0, 120, 240)])
    model, pose = gallery.recognizer().model, Pose("mug", 31)
    elsewhere = cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), np.full_like(MUG, (150, 60, 170)))
    at_home, away = (look_over(model, View(photo))[0] for photo in (MUG, elsewhere))
    assert at_home.share < 0.6 and away.share == 1 and min(at_home.score, away.score) > 0.5


def test_an_empty_photo_has_no_objects_and_no_name(model):
    assert Recognizer(model).detect(BENCH.frame()).objects == ()
    assert Recognizer(model).classify([BENCH.frame()]).label is None


def test_every_form_of_a_picture_gives_an_equal_result(model, tmp_path):
    cv2.imwrite(tmp_path / "mug.png", MUG)
    forms = tmp_path / "mug.png", str(tmp_path / "mug.png"), PIL.Image.open(tmp_path / "mug.png")
    recognizer = Recognizer(model)
    expected = recognizer.detect(MUG)
    assert all(
        recognizer.detect(form) == expected for form in (*forms, cv2.cvtColor(MUG, cv2.COLOR_BGR2BGRA))
    )
    assert expected != recognizer.detect(BENCH.frame())
    assert recognizer.classify(cv2.cvtColor(MUG, cv2.COLOR_BGR2GRAY)).best == "mug"


def test_a_result_prints_briefly_and_draws_itself(model):
    result = Recognizer(model).detect(MUG)
    assert len(repr(result)) < 130 and "mug" in repr(result)
    drawn = np.asarray(result.plot())[..., ::-1]
    assert drawn.shape == MUG.shape and 0 < (drawn != MUG).any(axis=2).mean() < 0.1
    assert result._repr_jpeg_().startswith(b"\xff\xd8")


def test_settings_may_be_a_dict(model):
    for settings in {"strictness": 1}, {"recognition": {"strictness": 1}}:
        assert Recognizer(model, settings).classify(MUG).state == "unknown"
    with pytest.raises(UserError, match="Did you mean 'strictness'"):
        Recognizer(model, {"recognition": {"strictnes": 1}})


def test_nothing_is_named_once_the_matcher_is_blank(model):
    references = replace(model.matcher.references, bases=model.matcher.references.bases * 0)
    blank = Recognizer(replace(model, matcher=replace(model.matcher, references=references)))
    for recognizer, expected in (Recognizer(model), "mug"), (blank, None):
        assert recognizer.classify(MUG).label == expected
        results = [recognizer.update(MUG if number > 15 else BENCH.frame()) for number in range(45)]
        assert [seen.label for seen in results[-1].objects] == [expected]


def test_a_set_is_of_its_large_thing_and_not_of_a_clearer_one_far_behind(model):
    behind = Pose("cube", 31, 0.85, 0.4, 0.16)
    photos = [BENCH.frame(behind, Pose("mug", angle, 0.4, size=0.6, tilt=35)) for angle in (10, 130, 250)]
    assert Recognizer(model).classify(photos).label == "mug"
