import csv
import json
import os
from dataclasses import replace
from pathlib import Path
from threading import Thread

import pytest

from rtrecog.drawing.pen import Pen
from rtrecog.settings.station import OutputSettings
from rtrecog.sinks.lines import PipeLines, open_lines
from rtrecog.sinks.narration import Changes, Summary, timestamp
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.station.outputs import Outputs
from tests.station.scripted import moment, sighting


def write(outputs, moments, origin=None):
    for sink in outputs.open(OutputSettings(), origin or Origin(), Pen(), Stop()):
        with sink:
            for frame, result in moments:
                sink.write(frame, result)
            sink.finish(*moment(9, "left"))


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_line_for_each_frame_and_for_each_event(tmp_path):
    outputs = Outputs(jsonl=tmp_path / "new" / "frames.jsonl", events=tmp_path / "events.jsonl")
    write(outputs, [moment(0), moment(1, "appeared", objects=[sighting()])])
    frames, events = (
        list(map(json.loads, p.read_text().splitlines())) for p in (outputs.jsonl, outputs.events)
    )
    assert frames[0] == {"frame": 0, "time": 0, "objects": []}
    assert [seen["box"] for frame in frames for seen in frame["objects"]] == [[40, 60, 100, 120]]
    assert [(event["event"], event["frame"]) for event in events] == [("appeared", 1), ("left", 9)]


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "-x", "+x", " =1", "007", "1-2", "1e5", "TRUE", "'x"])
def test_a_name_that_a_spreadsheet_would_interpret_stays_text(tmp_path, name):
    write(Outputs(csv=tmp_path / "a.csv"), [moment(objects=[sighting(name)])])
    assert rows(tmp_path / "a.csv")[0]["label"] == f"'{name}"


@pytest.mark.parametrize("name", ["7up", 'mug, "big"', "杯子", "M3 bolt", "e"])
def test_other_names_are_written_as_they_are(tmp_path, name):
    write(Outputs(csv=tmp_path / "a.csv"), [moment(objects=[sighting(name)])])
    (row,) = rows(tmp_path / "a.csv")
    assert (row["label"], row["width"], row["score"]) == (name, "100", "0.9")


@pytest.mark.parametrize(("live", "runs_kept"), [(True, 2), (False, 1)])
def test_a_restarted_camera_adds_to_its_log_and_a_replay_replaces_it(tmp_path, live, runs_kept):
    for _ in range(2):
        write(Outputs(events=tmp_path / "log.csv"), [moment(1, "appeared")], Origin("door", live))
    kept = rows(tmp_path / "log.csv")
    assert [row["event"] for row in kept] == ["appeared", "left"] * runs_kept
    assert kept[0]["source"] == "door" and ("clock" in kept[0]) == live


@pytest.fixture
def pipe():
    out, into = os.pipe()
    with os.fdopen(out) as reader, os.fdopen(into, "w") as writer:
        yield reader, writer


LINE = "x" * 999 + "\n"


def test_a_stuck_reader_does_not_hold_up_a_camera_and_the_loss_is_counted(pipe, caplog):
    reader, writer = pipe
    lines = PipeLines(writer, stop := Stop(), backlog=10)
    for _ in range(500):
        lines.write(LINE)
    stop.request()
    lines.close()
    received = reader.readlines()
    assert set(received) == {LINE}
    assert f" {500 - len(received)} lines were dropped" in caplog.text


def test_a_recording_waits_for_its_reader(pipe):
    reader, writer = pipe
    lines = PipeLines(writer, Stop(), backlog=None)
    Thread(target=lambda: ([lines.write(LINE) for _ in range(500)], lines.close())).start()
    assert reader.read() == LINE * 500


def test_a_closed_pipe_stops_the_run_even_with_nothing_to_write(pipe):
    reader, writer = pipe
    lines = PipeLines(writer, stop := Stop(), backlog=10)
    lines.write("")
    assert not stop.requested
    reader.close()
    lines.write("")
    assert stop.requested


def test_changes_are_printed(capsys):
    with Changes(open_lines(Path("-"), Stop())) as changes:
        for arguments in moment(0), moment(45, "appeared"), moment(46), moment(90, "left", name=None):
            changes.write(*arguments)
    assert capsys.readouterr().out == "   0:01.5  appeared  mug\n   0:03.0  left      (unknown object)\n"


def test_the_summary_counts_every_visit_and_lists_the_first():
    summary = Summary("clip.mp4")
    for second in range(0, 20, 2):
        summary.write(*moment(30 * second, "appeared"))
        summary.write(*moment(30 * second + 30, "left"))
    heading, row = str(summary).splitlines()
    assert heading == "clip.mp4: 20 frames, 0:00.0 to 0:19.0"
    assert row.startswith("  mug  10 visits, 10.0 s: 0:00.0-0:01.0, ") and row.endswith("0:10.0-0:11.0, ...")


def test_overlapping_visits_are_listed_by_arrival():
    summary = Summary("clip.mp4")
    for second, (event, visit) in enumerate([("appeared", 1), ("appeared", 2), ("left", 2), ("left", 1)]):
        frame, result = moment(30 * second, event)
        summary.write(frame, replace(result, events=(replace(result.events[0], id=visit),)))
    assert str(summary).endswith("0:00.0-0:03.0, 0:01.0-0:02.0")


def test_timestamps_carry_over():
    assert [timestamp(seconds) for seconds in (5, 59.97, 3725)] == ["0:05.0", "1:00.0", "1:02:05.0"]
