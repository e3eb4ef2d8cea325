import json
import signal
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import av
import cv2
import pytest

from rtrecog.demo.render import Bench, Pose
from tests.rigs.processes import RTRECOG, Watched, free_port, until
from tests.station.bench import teach, visits
from tests.station.scripted import write_video

EVENTS = [("appeared", "mug"), ("left", "mug"), ("appeared", "can"), ("left", "can")]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    teach(folder, "mug", "can")
    write_video(folder / "both.mp4", visits("mug", "can"))
    write_video(folder / "can.mp4", visits("can"))
    return folder


@pytest.fixture
def run(cli, home):
    return lambda *words, **options: cli("run", "--model", home / "model.npz", *words, **options)


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_recording_gives_every_frame_and_the_same_on_every_run(run, home):
    first, second = (run("--source", home / "both.mp4", "--jsonl", "-").records for _ in range(2))
    labels = (seen["label"] for line in first for seen in line["objects"] if seen["label"])
    assert [line["frame"] for line in first] == list(range(150))
    assert [label for label, _ in groupby(labels)] == ["mug", "can"]
    assert first == second


def test_without_a_display_changes_are_printed_and_summed_up(run, home):
    outcome = run(home / "both.mp4")
    assert [tuple(line.split()[1:]) for line in outcome.out.splitlines()] == EVENTS
    assert "no display" in outcome.err and "150 frames" in outcome.err and "mug  1 visit" in outcome.err


def test_every_output_at_once(run, home, tmp_path):
    outputs = "--events", "-", "--csv", "a.csv", "--record", "a.mp4", "--snapshots", "shots"
    events = run(home / "both.mp4", *outputs).records
    assert [(event["event"], event["label"]) for event in events] == EVENTS
    assert ",known,can," in (tmp_path / "a.csv").read_text()
    assert len(list((tmp_path / "shots").iterdir())) == 4
    with av.open(tmp_path / "a.mp4") as video:
        assert len(list(video.decode(video=0))) == 150


def test_a_line_and_a_zone_count_what_rides_past(run, tmp_path):
    bench = Bench(480, 240)
    rides = [
        bench.frame(Pose(name, 7, 0.2 + step / 75, size=0.5)) for name in ("mug", "can") for step in range(45)
    ]
    gap = [bench.frame()] * 75
    write_video(tmp_path / "belt.mp4", [*gap[:30], *rides[:45], *gap, *reversed(rides[45:])])
    places = "counting:\n  lines:\n    gate: [240, 0, 240, 240]\n  zones:\n    far end: [330, 0, 150, 240]\n"
    (tmp_path / "belt.yaml").write_text(places)
    outcome = run("belt.mp4", "--config", "belt.yaml", "--events", "-")
    crossings = [(e["label"], e["line"], e["direction"]) for e in outcome.records if e["event"] == "crossed"]
    assert crossings == [("mug", "gate", "forward"), ("can", "gate", "backward")]
    totals = (
        "Entered far end: 1 × can, 1 × mug\nCrossed gate forward: 1 × mug\nCrossed gate backward: 1 × can\n"
    )
    assert outcome.err.endswith(totals)
    assert run("belt.mp4", "belt.mp4", "--config", "belt.yaml", "--workers", 1).err.count(totals) == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("option", "name"), [("--jsonl", "a.jsonl"), ("--csv", "a.csv"), ("--record", "a.mp4")]
)
def test_a_full_disk_under_one_output_is_named_and_the_others_go_on(run, home, tmp_path, option, name):
    (tmp_path / name).symlink_to("/dev/full")
    outcome = run(home / "both.mp4", option, name, "--events", "-", fails=True)
    assert [(event["event"], event["label"]) for event in outcome.records] == EVENTS
    assert f"Error: {name} is incomplete (No space left" in outcome.err and "150 frames" in outcome.err


def test_a_stretch_of_a_folder_of_pictures(run, tmp_path):
    for number, frame in enumerate(visits("mug", "can")):
        cv2.imwrite(tmp_path / f"{number}.jpg", frame)
    events = run(tmp_path, "--start", 2.5, "--end", 4.5, "--events", "-").records
    assert [(event["event"], event["label"]) for event in events] == EVENTS[2:]
    assert events[-1]["frame"] == 134


@pytest.mark.parametrize("option", ["--jsonl", "--csv", "--events", "--record"])
def test_no_output_overwrites_an_input(run, home, tmp_path, option):
    (tmp_path / "link.mp4").hardlink_to(home / "can.mp4")
    inputs = [home / "can.mp4", home / "model.npz", home / "gallery" / "gallery.json"]
    before = [path.read_bytes() for path in inputs]
    for target in *inputs, "link.mp4":
        run(home / "can.mp4", "--gallery", home / "gallery", option, target, fails=True)
    assert [path.read_bytes() for path in inputs] == before


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["--source", "missing.mp4"], "no file or folder"),
        (["CLIP", "--model", "none.npz"], "rtrecog enroll"),
        (["CLIP", "--record", "out.avi"], ".mp4"),
        (["CLIP", "--events", "kept.jsonl"], "its own"),
        (["CLIP", "--webhook", "hook"], "webhook address"),
        (["CLIP", "CLIP", "--record", "out.mp4"], "one source"),
        (["CLIP", "0"], "each camera"),
    ],
)
def test_a_mistake_is_named_and_empties_no_file(run, home, tmp_path, words, remedy):
    (tmp_path / "kept.jsonl").write_text(yesterday := '{"frame": 0, "time": 0.0, "objects": []}\n')
    words = [home / "can.mp4" if word == "CLIP" else word for word in words]
    assert remedy in run(*words, "--jsonl", "kept.jsonl", fails=True).err
    assert (tmp_path / "kept.jsonl").read_text() == yesterday


def test_a_replay_imports_nothing_heavy(home):
    code = "import sys; from rtrecog.cli.app import main; main(sys.argv[1:]); print(*sys.modules)"
    words = ["run", home / "can.mp4", "--model", home / "model.npz", "--no-window"]
    loaded = subprocess.check_output([sys.executable, "-c", code, *words], text=True).split()
    assert "cv2" in loaded
    assert not {"sklearn", "scipy", "onnx", "PIL", "rich", "paho", "huggingface_hub"} & set(loaded)


@pytest.fixture(scope="module")
def long_run(home):
    """Far more output than a pipe holds, so the run cannot end before the test ends it."""
    (home / "long.ts").write_bytes(write_video(home / "part.ts", visits("mug")).read_bytes() * 100)
    return [*RTRECOG, "run", home / "long.ts", "--model", home / "model.npz", "--jsonl", "-"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "closed pipe"])
def test_however_a_run_is_ended_its_files_are_complete(long_run, tmp_path, ending):
    files = ["--events", tmp_path / "events.jsonl", "--record", tmp_path / "a.mp4"]
    with subprocess.Popen([*long_run, *files], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert any(b'"known"' in line for line in process.stdout)
        process.stdout.close() if ending == "closed pipe" else process.send_signal(ending)
        assert process.wait(60) == (0 if ending == "closed pipe" else 128 + ending)
        summary = process.stderr.read().decode()
    events = [event["event"] for event in lines_of(tmp_path / "events.jsonl")]
    assert events[-1] == "left" and events.count("left") == events.count("appeared")
    with av.open(tmp_path / "a.mp4") as video:
        assert f": {len(list(video.decode(video=0))):,} frames" in summary and "Traceback" not in summary


def batch(run, home, tmp_path, *where):
    (tmp_path / "bad.mp4").write_text("not a video")
    sources = [home / "both.mp4", "bad.mp4", home / "can.mp4"]
    outcome = run(*sources, "--jsonl", "-", "--events", "events.jsonl", *where, fails=True)
    assert "bad.mp4 is not a video" in outcome.err and "1 of 3 recordings failed" in outcome.err
    for option, tagged in ("--jsonl", outcome.records), ("--events", lines_of(tmp_path / "events.jsonl")):
        alone = [(path, run(path, option, "-").records) for path in sources[::2]]
        assert tagged == [{**line, "source": str(path)} for path, lines in alone for line in lines]


def test_a_batch_gives_what_each_recording_gives_alone_and_outlives_a_bad_file(run, home, tmp_path):
    batch(run, home, tmp_path, "--workers", 2)


@pytest.mark.rig
def test_a_dask_cluster_gives_the_same(run, home, tmp_path):
    dask, address = [sys.executable, "-m", "dask"], f"tcp://127.0.0.1:{free_port()}"
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    work = [*dask, "worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", 2, *local]
    with (
        Watched(*dask, "scheduler", "--host", address, *local, cwd=home) as scheduler,
        Watched(*work, cwd=home),
        Watched(*work, cwd=home),
    ):
        until(lambda: scheduler.said("Register worker") == 2)
        batch(run, home, tmp_path, "--dask", address)
        assert scheduler.said("Receive client connection")


@pytest.mark.parametrize("command", ["run", "cameras"])
def test_a_missing_libgl_gets_its_remedy(tmp_path, command):
    failure = "libGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "cv2.py").write_text(f"raise ImportError({failure!r})")
    done = subprocess.run([*RTRECOG, command], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr.startswith("Error: OpenCV cannot load libGL.so.1") and "libgl1" in done.stderr
