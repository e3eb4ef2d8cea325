"""Floors on real video and photos. They lie a little under what docs/accuracy.md reports."""

import json

import cv2
import numpy as np
import pytest

from rtrecog import Gallery
from rtrecog.boxes import Box
from rtrecog.enrollment.session import Session
from rtrecog.settings import Settings
from rtrecog.sources.sets import open_clip
from tests.enrollment.filming import network
from tools.accuracy.clips import boxes_of, measure_clips

FLOORS = {"box": 0.95, "cup": 0.9, "lemming": 0.9, "tiger": 0.8}


@pytest.mark.rig
@pytest.mark.parametrize("pointed", [True, False])
def test_a_thing_shown_once_is_found_again(shared_data, tmp_path, pointed):
    clips = sorted((shared_data / "real" / "shown").glob("*.mp4"))
    followed = measure_clips(clips, Gallery(tmp_path), pointed)
    assert followed.keys() == FLOORS.keys()
    assert all(
        seen.named >= FLOORS[name] and seen.wrong < 0.03 and seen.visits <= 2
        for name, seen in followed.items()
    ), followed


@pytest.mark.rig
@pytest.mark.parametrize("pointed", [True, False])
@pytest.mark.parametrize("name", FLOORS)
def test_the_guided_capture_outlines_a_clip_played_as_a_camera(shared_data, name, pointed):
    clip = shared_data / "real" / "shown" / f"{name}.mp4"
    session, boxes, overlaps = Session(Settings(), network()), boxes_of(clip), []
    if pointed:
        session.point(boxes[0])
    with open_clip(clip, end=10) as frames:
        for frame in frames:
            said, truth = session.feed(frame), boxes[frame.number]
            if said.stage == "capturing" and said.outline and truth.area:
                overlaps.append(Box(*cv2.boundingRect(np.concatenate(said.outline))).overlap(truth) > 0.3)
    assert len(overlaps) > 30 and sum(overlaps) > 0.7 * len(overlaps)
    assert len(session.finish().views) >= 10


@pytest.mark.rig
def test_things_enrolled_on_wood_are_detected_on_other_surfaces(shared_data, tmp_path):
    real, gallery = shared_data / "real", Gallery(tmp_path)
    gallery.add_tree(real / "surfaces" / "enroll")
    truth, recognizer = json.loads((real / "parts" / "truth.json").read_text()), gallery.recognizer()
    found = false = 0
    for photo, names in list(truth.items())[::3]:
        labels = [seen.label for seen in recognizer.detect(real / "parts" / photo).objects]
        found, false = (
            found + len(set(labels) & set(names)),
            false + sum(label not in names for label in labels),
        )
    assert found >= 39 and false <= 1  # of 48
