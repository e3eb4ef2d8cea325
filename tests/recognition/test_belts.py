"""Things that pass by, one after another."""

from collections import Counter

import numpy as np
import pytest

from rtrecog import Recognizer
from rtrecog.demo.render import Pose, write_clip
from rtrecog.sources.sets import open_clip
from tests.recognition.scenes import BENCH, EMPTY, arrivals, play, showing


def passing(name, count, size, gap, seconds):
    """A stretch in which each takes that many `seconds` to cross the picture."""

    def picture(time):
        places = (-0.2 + (time - 0.5) / seconds - gap * index for index in range(count))
        return showing(*(Pose(name, 31, x, 0.5, size) for x in places if -0.25 < x < 1.25))

    return (1.5 + gap * count) * seconds, picture


@pytest.mark.parametrize(("name", "label"), [("mug", "mug"), ("vase", "unknown")])
@pytest.mark.parametrize(
    ("count", "size", "gap", "seconds", "fps"),
    [(1, 0.25, 0, 0.6, 30), (4, 0.2, 0.3, 0.9, 10), (3, 0.4, 1, 0.9, 10), (4, 0.3, 0.6, 2, 5)],
    ids=["a dash", "close together", "one in as one goes out", "a slow camera"],
)
def test_like_things_that_pass_quickly_have_a_visit_each(model, name, label, count, size, gap, seconds, fps):
    stretches = (0.5, EMPTY), passing(name, count, size, gap, seconds), (0.5, EMPTY)
    assert arrivals(play(Recognizer(model), *stretches, fps=fps)) == [label] * count


def belt(seed, count=100, speed=0.07):
    """Its things, and a picture for each tenth of a second. One in four touches the thing before it."""
    rng, poses, behind = np.random.default_rng(seed), [], -0.1
    for index in range(count):
        name = rng.choice(["mug", "can", "carton", "cube", "vase"])
        pose = Pose(str(name), float(rng.uniform(0, 360)), 0.5, float(rng.uniform(0.55, 0.62)), 0.3)
        box = BENCH.box(pose)
        behind -= -0.004 if index % 4 == 3 else rng.uniform(0.06, 0.2)
        poses.append(pose._replace(x=behind - (box.x + box.width) / 640 + 0.5))
        behind -= box.width / 640
    shifts = np.arange(0, 1.3 - behind, speed / 2)
    return poses, (showing(*(p._replace(x=p.x + s) for p in poses if -0.2 < p.x + s < 1.2)) for s in shifts)


@pytest.mark.slow
def test_a_belt_of_a_hundred_is_counted_exactly(model, tmp_path):
    poses, pictures = belt(seed=0)
    recognizer = Recognizer(model)
    with open_clip(write_clip(tmp_path / "belt.mp4", pictures, 10)) as frames:
        results = [recognizer.update(frame.image, frame.time).events for frame in frames]
    counted = Counter(
        event.label or "vase" for seen in results for event in seen if event.event == "appeared"
    )
    assert counted == Counter(pose.name for pose in poses)
