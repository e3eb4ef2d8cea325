import time
from itertools import groupby, repeat
from threading import Thread, current_thread

import pytest

from rtrecog.settings.loading import as_settings
from rtrecog.sinks.sink import Sink
from rtrecog.station.loop import Station
from tests.station.scripted import BrightIsMug, Collector, Script


def run(source, recognizer):
    Station(source, recognizer, [seen := Collector()]).run()
    return seen


def test_every_frame_gets_a_result_and_every_visit_ends():
    seen = run(Script([0, 255, None, 0, 255]), BrightIsMug())
    assert [len(result.objects) for result in seen.results] == [0, 1, 0, 1]
    assert [(e.event, e.frame) for e in seen.events] == [
        ("appeared", 1),
        ("left", 2),
        ("appeared", 3),
        ("left", 3),
    ]
    assert seen.idled == 1


def test_results_and_events_carry_the_sources_frame_numbers():
    seen = run(Script([0, 255], first=90), BrightIsMug())
    assert [result.frame for result in seen.results] == [90, 91]
    assert [event.frame for event in seen.events] == [91, 91]


def test_a_dead_camera_ends_its_visits_and_is_unavailable_until_it_is_back(caplog):
    def levels():
        yield from (255, None)
        assert len(seen.events) == 1
        time.sleep(0.6)
        yield from (None, None, 255)

    seen, settings = Collector(), as_settings({"camera": {"timeout": 0.5}})
    Station(Script(levels(), live=True), BrightIsMug(), [seen], settings=settings).run()
    assert [(e.event, e.id) for e in seen.events] == [
        ("appeared", 1),
        ("left", 1),
        ("appeared", 2),
        ("left", 2),
    ]
    assert [available for available, _ in groupby(s.available for s in seen.statuses)] == [True, False, True]
    assert caplog.text.count("No picture from script") == 1


@pytest.mark.parametrize("level", [255, None])
def test_another_thread_can_call_in_and_stop_it_with_or_without_frames(level):
    station = Station(Script(repeat(level), live=True), BrightIsMug())
    (loop := Thread(target=station.run, daemon=True)).start()
    assert isinstance(station.call(lambda: 1 / 0).exception(30), ZeroDivisionError)
    assert station.call(current_thread).result(30) is loop
    station.stop()
    loop.join(30)
    assert not loop.is_alive()
    assert station.call(lambda: "late").result(0) == "late"


def test_a_failing_sink_still_lets_the_visits_end():
    class Full(Sink):
        def write(self, frame, result):
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        Station(Script([255]), BrightIsMug(), [seen := Collector(), Full()]).run()
    assert [event.event for event in seen.events] == ["appeared", "left"]
