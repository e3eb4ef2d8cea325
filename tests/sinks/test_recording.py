from pathlib import Path

import av
import cv2
import pytest

from rtrecog.drawing.pen import Pen
from rtrecog.sinks.recording import Recording, Snapshots
from tests.station.scripted import moment, sighting


def record(path, moments, live=False):
    with Recording(path, Pen(), live) as recording:
        for arguments in moments:
            recording.write(*arguments)


@pytest.mark.parametrize("name", ["out.mp4", "12:30.MOV", "out.mkv"])
def test_the_video_is_h264_and_keeps_uneven_times(tmp_path, name):
    times = [5.0, 5.04, 5.04, 5.5, 7.0, 7.03]
    record(tmp_path / name, [moment(n, time=time, objects=[sighting()]) for n, time in enumerate(times)])
    with av.open(tmp_path / name) as container:
        codec, frames = container.streams.video[0].codec_context, list(container.decode(video=0))
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 320, 240)
    assert [frame.time + 5 for frame in frames] == pytest.approx(times, abs=0.003)
    blue, green, red = frames[0].to_ndarray(format="bgr24")[60, 45]
    assert green > max(blue, red) + 30


def test_odd_and_changing_sizes_are_recorded(tmp_path):
    sizes = [(321, 241), (640, 360), (100, 300), (641, 481)]
    record(tmp_path / "out.mp4", [moment(n, size=size) for n, size in enumerate(sizes)])
    with av.open(tmp_path / "out.mp4") as container:
        assert [(frame.width, frame.height) for frame in container.decode(video=0)] == [(322, 242)] * 4


def test_a_cameras_earlier_recording_is_kept(tmp_path):
    (tmp_path / "out.mp4").write_bytes(b"last week")
    record(tmp_path / "out.mp4", [moment()], live=True)
    assert (tmp_path / "out.mp4").read_bytes() == b"last week"
    assert (tmp_path / "out-2.mp4").stat().st_size > 500


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported(tmp_path):
    (tmp_path / "out.mp4").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left"):
        record(tmp_path / "out.mp4", map(moment, range(200)))


def test_snapshots_stay_in_their_folder_and_overwrite_nothing(tmp_path):
    with Snapshots(tmp_path / "shots", Pen()) as snapshots:
        snapshots.write(*moment(1))
        for _ in range(2):
            snapshots.write(*moment(2, "appeared", name="../杯 子"))
    paths = sorted(tmp_path.rglob("*.jpg"))
    assert [path.name for path in paths] == [
        "00000002-1-appeared-_杯_子-2.jpg",
        "00000002-1-appeared-_杯_子.jpg",
    ]
    assert all(path.parent.name == "shots" and cv2.imread(path).shape == (240, 320, 3) for path in paths)
