import json
from itertools import count

import pytest

from rtrecog.boxes import Box
from rtrecog.counting.counter import REMEMBERED, Counter
from rtrecog.results import Event, FrameResult
from rtrecog.settings.counting import CountingSettings
from tests.station.scripted import sighting

GATE = CountingSettings(lines={"gate": (300, 100, 300, 300)})
SHELF = CountingSettings(zones={"shelf": (300, 100, 100, 200)})
CLOCK = count()


def play(counter, *steps, track=1, frames=4):
    """A step is "+name", "-name", or where a 40-pixel thing is for some `frames` of 0.1 s: x, or (x, y)."""
    events = []
    for step in steps:
        if isinstance(step, str):
            kind = "appeared" if step[0] == "+" else "left"
            results = [FrameResult(0, 0, events=(Event(kind, 0, 0, track, step[1:] or None, track),))]
        else:
            box = Box.around(step if isinstance(step, tuple) else (step, 200), 40, 40)
            seen = (sighting(id=track, track=track, box=box),)
            results = [FrameResult(0, next(CLOCK) / 10, seen) for _ in range(frames)]
        events += [event for result in results for event in counter.update(result).events]
    return [" ".join(filter(None, [e.event, e.label, e.zone, e.line, e.direction])) for e in events]


def crossings(counter):
    return tuple(counter.totals()["lines"]["gate"].values())


def test_without_places_only_visits_are_counted():
    counter = Counter()
    assert play(counter, "+mug", 100, 500, "-mug") == ["appeared mug", "left mug"]
    play(counter, "+", track=2)
    assert json.dumps(counter.totals()) == '{"visits": {"": 1, "mug": 1}, "zones": {}, "lines": {}}'


@pytest.mark.parametrize(
    ("path", "forward", "backward"),
    [
        ([100, 500], 1, 0),
        ([500, 100], 0, 1),
        ([100, 500, 100, 500], 2, 1),
        ([100, *[295, 305] * 9, 500], 1, 0),
        ([100, *[296, 312] * 9], 1, 0),
        ([100, *[295, 305] * 9, 100], 0, 0),
        ([298, 302, 298, 302], 0, 0),
        ([(100, 50), (500, 50)], 0, 0),
        ([(100, 50), (500, 50), (500, 200), (100, 200)], 0, 1),
        ([(100, 0), (500, 400)], 1, 0),
    ],
)
def test_a_line_counts_each_true_crossing_between_its_ends(path, forward, backward):
    play(counter := Counter(GATE), "+mug", *path)
    assert [way.get("mug", 0) for way in crossings(counter)] == [forward, backward]


@pytest.mark.parametrize(("ends", "way"), [((600, 200, 0, 200), 0), ((0, 200, 600, 200), 1)])
def test_going_down_is_forward_over_a_line_from_right_to_left(ends, way):
    play(counter := Counter(CountingSettings(lines={"gate": ends})), "+mug", (300, 100), (300, 300))
    assert crossings(counter)[way] == {"mug": 1}


def test_a_zone_counts_entries_and_not_a_tremble_on_its_edge():
    counter = Counter(SHELF)
    events = play(counter, "+mug", 100, *[296, 304] * 9, 350, 500, 350, "-mug")
    assert events == ["appeared mug", *["entered mug shelf", "exited mug shelf"] * 2, "left mug"]
    assert counter.totals()["zones"] == {"shelf": {"mug": 2}}


def test_a_box_that_leaps_to_and_fro_counts_once_and_so_does_one_that_flies_past():
    counter = Counter(CountingSettings(zones=SHELF.zones, lines=GATE.lines))
    play(counter, "+mug", *[250, 350] * 9, frames=1)
    play(counter, "+can", 250, 350, 450, "-can", track=2, frames=1)
    assert crossings(counter) == ({"can": 1, "mug": 1}, {})
    assert counter.totals()["zones"] == {"shelf": {"can": 1, "mug": 1}}


def test_what_crosses_while_pending_counts_under_the_name_that_it_gets():
    counter = Counter(GATE)
    assert play(counter, 100, 500) == [] and crossings(counter) == ({}, {})
    assert play(counter, "+mug") == ["appeared mug", "crossed mug gate forward"]
    assert crossings(counter) == ({"mug": 1}, {})


def test_a_stranger_that_gets_a_name_is_one_thing():
    counter = Counter(CountingSettings(zones=SHELF.zones, lines=GATE.lines))
    play(counter, "+", 100, 350)
    before = counter.totals()
    assert play(counter, "-", 351, "+mug", 352) == [
        "exited shelf",
        "left",
        "appeared mug",
        "entered mug shelf",
    ]
    for totals, name in (before, ""), (counter.totals(), "mug"):
        assert totals == {
            "visits": {name: 1},
            "zones": {"shelf": {name: 1}},
            "lines": {"gate": {"forward": {name: 1}, "backward": {}}},
        }


def test_totals_follow_a_rename_also_for_what_is_in_view():
    play(counter := Counter(GATE), "+mug", 100, 500, "-mug", track=2)
    play(counter, "+mug", 100, 500)
    counter.rename({"mug": "cup"})
    play(counter, "-mug", "+cup")
    assert counter.totals()["visits"] == {"cup": 2} and crossings(counter) == ({"cup": 2}, {})


def test_after_a_reset_nothing_in_view_is_counted_again():
    play(counter := Counter(GATE), "+", 100, 500)
    counter.reset()
    play(counter, "-", "+mug", 501, 100)
    assert counter.totals()["visits"] == {} and crossings(counter) == ({}, {"mug": 1})


def test_places_change_while_things_are_in_view():
    play(counter := Counter(GATE), "+mug", 100, 350)
    counter.configure(CountingSettings(zones=SHELF.zones, lines={"gate": (450, 100, 450, 300)}))
    assert play(counter, 350) == ["entered mug shelf"] and crossings(counter) == ({"mug": 1}, {})
    counter.configure(CountingSettings())
    assert play(counter, 350) == ["exited mug shelf"]
    counter.configure(GATE)
    play(counter, 350, "-mug", "+cup")
    assert crossings(counter) == ({}, {})


def test_a_long_stay_is_remembered_while_the_passers_by_are_forgotten():
    play(counter := Counter(GATE), "+", 100)
    for track in range(2, 2 * REMEMBERED):
        play(counter, "+can", "-can", track=track)
    play(counter, 500, "-", "+mug")
    assert counter.totals()["visits"] == {"can": 2 * REMEMBERED - 2, "mug": 1}
    assert crossings(counter) == ({"mug": 1}, {}) and len(counter._things) == REMEMBERED
