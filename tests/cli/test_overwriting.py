"""An output replaces an earlier result and nothing else, unless the user asks."""

from pathlib import Path

import cv2
import pytest

from tests.station.bench import showing, teach, visits
from tests.station.scripted import write_video

CAMERA_LOGS = {
    "log.jsonl": '{"event": "left", "frame": 1, "time": 0.1, "id": 1, "label": "a", "clock": "2026-12-01"}\n',
    "log.csv": "event,frame,time,id,label,source,clock\nleft,1,0.1,1,a,0,2026-12-01\n",
    "added-to.csv": "event,frame,time,id,label\nleft,1,0.1,1,a\nleft,1,0.1,1,a,0,2026-12-01\n",
    "notes.txt": "my notes\n",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overwriting")
    teach(folder, "mug")
    write_video(folder / "clip.mp4", visits("mug")[25:55])
    return folder


@pytest.fixture
def run(cli, home):
    return lambda *words, **options: cli("run", "--model", home / "model.npz", *words, **options)


@pytest.mark.parametrize("name", CAMERA_LOGS)
def test_a_replay_does_not_empty_another_file(run, home, name):
    Path(name).write_text(CAMERA_LOGS[name])
    for sources in [home / "clip.mp4"], ["typo1.mp4", "typo2.mp4"]:
        assert "--overwrite" in run(*sources, "--events", name, fails=True).err
    assert Path(name).read_text() == CAMERA_LOGS[name]
    run(home / "clip.mp4", "--events", name, "--overwrite")
    assert "mug" in Path(name).read_text()


@pytest.mark.parametrize("video", ["out.mp4", "out.mkv", "out.mov"])
def test_a_replay_replaces_its_own_outputs_but_no_clip(run, home, video):
    outputs = "--jsonl", "frames.jsonl", "--csv", "objects.csv", "--events", "events.csv", "--record", video
    for _ in range(2):
        run(home / "clip.mp4", *outputs)
    before = write_video(Path(video), showing("can")[:3]).read_bytes()
    run(home / "clip.mp4", *outputs, fails=True)
    assert Path(video).read_bytes() == before


@pytest.mark.parametrize("name", ["sheet.jpg", "sheet.png"])
def test_a_drawing_replaces_a_drawing_but_no_photo(cli, home, name):
    show = "objects", "show", "mug", "--gallery", home / "gallery", "--save", name
    for _ in range(2):
        cli(*show)
    cv2.imwrite(name, showing("can")[0])
    before = Path(name).read_bytes()
    cli(*show, fails=True)
    cli("detect", name, "--save", ".", "--model", home / "model.npz", fails=True)
    assert Path(name).read_bytes() == before
