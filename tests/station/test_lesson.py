"""A lesson describes its views while they are being captured."""

from concurrent.futures import Future
from unittest.mock import Mock

import pytest

from rtrecog import Gallery
from rtrecog.demo.render import Bench, Pose, turntable
from rtrecog.model import ahead, cache, samples
from rtrecog.sources.frame import Frame
from rtrecog.station.lesson import Lesson
from rtrecog.views import Capture
from tests.station.bench import CLASSIC

BENCH = Bench(320, 240)


def at_once(job):
    (future := Future()).set_result(job())
    return future


@pytest.mark.parametrize("pointed", [False, True])
@pytest.mark.slow
def test_no_view_is_left_to_describe_even_if_one_is_left_out(tmp_path, monkeypatch, pointed):
    gallery = Gallery(tmp_path, CLASSIC)
    monkeypatch.setattr(ahead, "in_background", at_once)
    lesson = Lesson("carton", gallery, CLASSIC)
    if pointed:
        lesson.session.point(BENCH.box(Pose("carton")))
    for number, image in enumerate(turntable(BENCH, "carton", 50, turns=1.2, empty=0 if pointed else 40)):
        lesson.feed(Frame(image, number, number / 10))
    capture = lesson.session.finish()
    cache.stranger_samples(gallery.describer)

    monkeypatch.setattr(samples, "_varied", None)
    monkeypatch.setattr(samples, "_glimpse", glimpse := Mock(wraps=samples._glimpse))
    gallery.keep("carton", Capture(capture.views[1:], capture.scenes), lesson.ahead)
    assert glimpse.call_count == max(0, samples.FEWEST_GLIMPSES - len(capture.views[1:]))
    assert gallery.recognizer().classify(BENCH.frame(Pose("carton", 50))).label == "carton"


def test_views_are_described_oldest_first_on_no_more_threads_than_are_spared(monkeypatch):
    started = []
    monkeypatch.setattr(ahead, "in_background", lambda job: started.append(job.args) or Future())
    early, sketches = ahead.Ahead(None, None), {2.0: "third", 0.0: "first", 1.0: "second"}
    for threads, expected in [
        (1, ["first"]),
        (1, ["first"]),
        (2, ["first", "second"]),
        (1, ["first", "second"]),
    ]:
        early.follow(sketches, threads)
        assert [sketch for (sketch,) in started] == expected
