import csv
import errno
import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from threading import Thread

import pytest

from rtrecog.drawing.pen import Pen
from rtrecog.errors import UserError
from rtrecog.settings.station import OutputSettings
from rtrecog.sinks.lines import PipeLines, open_lines
from rtrecog.sinks.narration import Changes, Summary, timestamp
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.station.outputs import Outputs
from tests.station.scripted import moment, sighting, status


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


RELEASED = "\ufeffevent,frame,time,id,label,source,clock\r\nappeared,1,0.1,1,can,door,2026-01-01\r\n"


def test_new_columns_follow_the_old_and_stay_out_of_an_old_file(tmp_path, caplog):
    (old := tmp_path / "old.csv").write_bytes(RELEASED.encode())
    for path in old, tmp_path / "new.csv":
        write(Outputs(events=path), [], Origin("door", live=True))
    (earlier, added), (fresh,) = rows(old), rows(tmp_path / "new.csv")
    assert list(earlier) == list(added) == list(fresh)[:7] and added["source"] == "door"
    assert {"track", "score", "width", "duration", "line"} < set(fresh) and "old.csv keeps" in caplog.text


def test_a_replay_replaces_a_released_replays_file_but_not_once_a_camera_has_added_to_it(tmp_path):
    (path := tmp_path / "a.csv").write_text("event,frame,time,id,label\nappeared,1,0.1,1,can\n")
    write(Outputs(events=path), [])
    write(Outputs(events=path), [], Origin("door", live=True))
    assert [row["label"] for row in rows(path)] == ["mug", "mug"]
    with pytest.raises(UserError, match="--overwrite"):
        write(Outputs(events=path), [])


@pytest.mark.parametrize(
    ("name", "before", "kept"),
    [
        ("a.jsonl", '{"event": "left"}\n{"event": "app', '{"event": "left"}\n'),
        ("a.jsonl", '{"ev', ""),
        ("a.jsonl", '{"event": "left"}', '{"event": "left"}\n'),
        ("a.jsonl", "my notes", "my notes\n"),
        ("a.csv", RELEASED + "left,2,0.", RELEASED),
        ("a.csv", RELEASED + 'left,2,0.2,1,"a,b,c', RELEASED),
        ("a.csv", RELEASED.rstrip(), RELEASED.rstrip() + "\n"),
    ],
)
def test_a_restart_never_glues_a_line_to_half_of_one(tmp_path, name, before, kept):
    (path := tmp_path / name).write_bytes(before.encode())
    write(Outputs(events=path), [], Origin("door", live=True))
    text = path.read_bytes().decode()
    assert text.startswith((kept + '{"event": "left", "frame": 9', kept + "left,9,"))


FILLING = """
import resource, sys
from pathlib import Path
from rtrecog.sinks.lines import open_lines
from rtrecog.sinks.sink import Stop

lines = open_lines(Path(sys.argv[1]), Stop(), backlog=1)
for room, line in (10, "first\\n"), (10, "second\\n"), (99, "third\\n"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, 99))
    try:
        lines.write(line)
    except OSError:
        print(line, end="")
"""


def test_a_full_disk_leaves_no_half_line_and_writing_resumes(tmp_path):
    refused = subprocess.check_output([sys.executable, "-B", "-c", FILLING, tmp_path / "log"], text=True)
    assert (refused, (tmp_path / "log").read_text()) == ("second\n", "first\nthird\n")


def windows_output(monkeypatch, raw):
    monkeypatch.delattr("select.poll")
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BufferedWriter(raw), "cp1252", newline="\r\n"))


def test_on_windows_a_redirected_table_has_plain_line_ends(tmp_path, monkeypatch):
    with io.FileIO(tmp_path / "out.csv", "w") as file:
        windows_output(monkeypatch, file)
        write(Outputs(csv=Path("-")), [moment(objects=[sighting("кружка")])])
    text = (tmp_path / "out.csv").read_bytes().decode()
    assert text.count("\r") == text.count("\r\n") == 2 and "кружка" in text


@pytest.fixture
def pipe():
    out, into = os.pipe()
    with os.fdopen(out) as reader, os.fdopen(into, "wb", 0) as writer:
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


def test_on_windows_a_closed_pipe_stops_the_run(pipe, monkeypatch):
    class Closed(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    windows_output(monkeypatch, Closed(pipe[1].fileno(), "w", closefd=False))
    open_lines(Path("-"), stop := Stop()).write(LINE)
    sys.stdout.flush()  # As Python does at its exit.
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


def test_the_summary_ends_with_the_totals():
    summary, gate = Summary("clip.mp4"), {"forward": {"": 1, "mug": 2}, "backward": {}}
    summary.note(status(counts={"visits": {"mug": 3}, "lines": {"gate": gate}}))
    assert str(summary).endswith("\nSeen: 3 × mug\nCrossed gate forward: 2 × mug, 1 × (unknown object)")


def test_timestamps_carry_over():
    assert [timestamp(seconds) for seconds in (5, 59.97, 3725)] == ["0:05.0", "1:00.0", "1:02:05.0"]
