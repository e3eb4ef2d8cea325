import os
import struct
import subprocess
import sys
import threading
from fractions import Fraction
from functools import partial

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources import decoding
from rtrecog.sources.opening import open_source
from rtrecog.sources.sets import is_clip
from tests.rigs.processes import files_in, web_server
from tests.sources.colour_spaces import P3, seen_in
from tests.station.scripted import write_video

COUNT = 150


def read(spec, start=None, end=None, **camera):
    with open_source(str(spec), CameraSettings(**camera), start, end) as source:
        assert not source.live
        return list(source)


def noise(count=COUNT):
    random = np.random.default_rng(0)
    return [random.integers(0, 256, (48, 64, 3), np.uint8) for _ in range(count)]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", noise())


def test_every_frame_comes_with_its_number_and_time(clip, caplog):
    frames = read(clip)
    assert [frame.number for frame in frames] == list(range(COUNT))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(COUNT) / 30, abs=1e-4)
    assert not caplog.text


def test_a_stretch_keeps_the_numbers_and_pictures_of_the_whole(clip):
    part, whole = read(clip, 1.0, 2.0), read(clip)
    assert [frame.number for frame in part] == list(range(30, 60))
    assert np.array_equal(part[7].image, whole[37].image)


@pytest.mark.parametrize(
    ("start", "end", "words"), [(9, None, "ends at 4.97 s"), (2, 1, "after --start"), (1.01, 1.02, "widen")]
)
def test_an_empty_stretch_is_explained(clip, start, end, words):
    with pytest.raises(UserError, match=words):
        read(clip, start, end)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_damage_in_the_middle_is_read_past_and_reported(tmp_path, suffix, caplog):
    path = write_video(tmp_path / f"damaged{suffix}", noise())
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 8000] = np.random.default_rng(1).bytes(8000)
    path.write_bytes(data)
    frames = read(path)
    assert 100 < len(frames) < COUNT
    assert frames[-1].time == pytest.approx((COUNT - 1) / 30, abs=0.01)
    assert "damaged" in caplog.text


def test_a_cut_file_gives_what_it_has_and_says_so(tmp_path, caplog):
    path = write_video(tmp_path / "cut.mkv", noise())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 50 < len(read(path)) < 100
    assert "cut short" in caplog.text


@pytest.mark.parametrize("name", ["empty.mp4", "notes.txt", "cut.mp4", "junk.avi", "empty.png"])
def test_what_is_no_video_is_refused(tmp_path, clip, name):
    contents = {
        "notes": b"Buy milk.\n" * 900,
        "cut": clip.read_bytes()[:9000],
        "junk": bytes(range(256)) * 99,
    }
    (tmp_path / name).write_bytes(contents.get(name.split(".")[0], b""))
    with pytest.raises(UserError, match=name):
        read(tmp_path / name)


def test_a_playlist_is_not_followed_to_other_files(clip):
    path = clip.with_name("list.mp4")
    for playlist in (
        f"ffconcat version 1.0\nfile {clip.name}\n",
        f"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{clip}\n#EXT-X-ENDLIST\n",
    ):
        path.write_text(playlist)
        with pytest.raises(UserError, match="not a video"):
            read(path)


def test_a_scanned_pdf_is_refused_with_what_would_do(tmp_path):
    first, *others = (Image.fromarray(page).resize((640, 480)) for page in noise(4))
    first.save(tmp_path / "scan.pdf", save_all=True, append_images=others)
    with pytest.raises(UserError, match=r"not a video.*JPEG.*MP4"):
        read(tmp_path / "scan.pdf")


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "AVIF"])
def test_an_animation_is_a_clip_with_its_own_times(tmp_path, format):
    first, *others = map(Image.fromarray, noise(3))
    first.save(
        path := tmp_path / "moving.jpg", format, save_all=True, append_images=others, duration=[50, 200, 50]
    )
    assert is_clip(path) and [frame.time for frame in read(path)] == [0, 0.05, 0.25]
    first.save(path, format)
    assert not is_clip(path)


def test_a_clip_is_one_under_a_photos_name(tmp_path, clip):
    (path := tmp_path / "clip.jpg").write_bytes(clip.read_bytes())
    assert is_clip(path) and len(read(path)) == COUNT
    path.write_bytes(b"".join(cv2.imencode(".jpg", image)[1].tobytes() for image in noise(5)))
    assert is_clip(path) and len(read(path)) == 5


def encoded(path, images, options=(), **tags):
    """At 20 frames a second, with frames that are stored out of order."""
    with av.open(path, "w") as container:
        container.metadata["title"] = "cafe"
        stream = container.add_stream("libx264", 20, {"crf": "8", **dict(options)})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        for image in images:
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            container.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="itu601")))
        container.mux(stream.encode())
    return path


CORNERS = np.kron([[(40, 40, 220), (60, 180, 60)], [(200, 90, 60), (99,) * 3]], np.ones((24, 32, 1))).astype(
    "u1"
)


@pytest.mark.parametrize("suffix", [".h264", ".avi", ".mp4"])
def test_a_video_keeps_its_rate(tmp_path, suffix):
    frames = read(encoded(tmp_path / f"clip{suffix}", [CORNERS] * 12))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 20)


@pytest.mark.parametrize(
    ("matrix", "upright"),
    [
        ((0, 1, -1, 0), np.rot90(CORNERS, -1)),
        ((-1, 0, 0, -1), np.rot90(CORNERS, 2)),
        ((0, -1, 1, 0), np.rot90(CORNERS)),
        ((-1, 0, 0, 1), np.fliplr(CORNERS)),
        ((1, 0, 0, -1), np.flipud(CORNERS)),
        ((0, 1, 1, 0), np.fliplr(np.rot90(CORNERS, -1))),
        ((0, -1, -1, 0), np.fliplr(np.rot90(CORNERS))),
    ],
)
def test_turns_and_mirrors_are_applied(tmp_path, matrix, upright):
    path = encoded(tmp_path / "clip.mp4", [CORNERS] * 2)
    data = bytearray(path.read_bytes())
    struct.pack_into(">2i4x2i", data, data.index(b"tkhd") + 44, *(65536 * entry for entry in matrix))
    path.write_bytes(data)
    assert all(cv2.absdiff(frame.image, upright.copy()).mean() < 3 for frame in read(path))


@pytest.mark.parametrize(("aspect", "stretch"), [(Fraction(2), 2), (Fraction(12, 11), 1)])
def test_a_squeezed_clip_gets_its_true_shape(tmp_path, aspect, stretch):
    (frame,) = read(encoded(tmp_path / "clip.mp4", [CORNERS], sample_aspect_ratio=aspect))
    assert cv2.absdiff(frame.image, np.repeat(CORNERS, stretch, axis=1)).mean() < 4


def test_interlaced_video_is_not_blank(tmp_path):
    (frame,) = read(encoded(tmp_path / "clip.mkv", [CORNERS], {"flags": "+ildct"}))
    assert cv2.absdiff(frame.image, CORNERS).mean() < 3


def test_a_wide_gamut_is_brought_to_the_usual_one(tmp_path):
    wide = np.asarray(seen_in(P3, Image.fromarray(CORNERS[..., ::-1])))[..., ::-1].copy()
    (frame,) = read(encoded(tmp_path / "clip.mp4", [wide], color_primaries=12, color_trc=13))
    assert cv2.absdiff(wide, CORNERS).mean() > 8 and cv2.absdiff(frame.image, CORNERS).mean() < 4


def test_a_title_need_not_be_utf8(tmp_path):
    path = encoded(tmp_path / "clip.avi", [CORNERS] * 2)
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    assert len(read(path)) == 2


def test_a_clip_that_a_phone_trimmed_is_not_called_damaged(tmp_path, clip, caplog):
    data = bytearray(clip.read_bytes())
    struct.pack_into(">I", data, data.rindex(b"elst") + 12, 1000)  # milliseconds to show
    (tmp_path / "trimmed.mp4").write_bytes(data)
    assert len(read(tmp_path / "trimmed.mp4")) == 30 and not caplog.text


def test_a_missing_picture_does_not_open_its_siblings(tmp_path):
    cv2.imwrite(str(tmp_path / "img001.png"), noise(1)[0])
    with pytest.raises(UserError, match="no file or folder"):
        read(tmp_path / "img000.png")


@pytest.mark.parametrize("name", ["12:30:00.mp4", "café 杯.mp4", "100%d.mp4", os.fsdecode(b"caf\xe9.mp4")])
def test_any_file_name_opens(tmp_path, clip, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(clip.read_bytes())
    assert len(read(name)) == COUNT


def test_frames_over_the_limit_are_refused_on_opening(clip, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_PIXELS", 64 * 48 - 1)
    with pytest.raises(UserError, match="million pixels"):
        open_source(str(clip), CameraSettings())


@pytest.mark.parametrize("suffix", [".ts", ".h264"])
def test_time_runs_on_where_stamps_restart_or_are_absent(tmp_path, suffix):
    path = write_video(tmp_path / f"joined{suffix}", noise(30))
    path.write_bytes(path.read_bytes() * 2)
    steps = np.diff([frame.time for frame in read(path)])
    assert steps == pytest.approx([1 / 30] * 59, abs=0.01)


def test_a_folder_is_read_in_natural_order_and_past_a_bad_picture(tmp_path, caplog):
    for number in (10, 2, 1):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), np.full((8, 8, 3), number, np.uint8))
    (tmp_path / "frame3.png").write_bytes(b"broken")
    frames = read(tmp_path, fps=2)
    assert [(frame.image[0, 0, 0], frame.time) for frame in frames] == [(1, 0), (2, 0.5), (10, 1.5)]
    assert "frame3.png" in caplog.text


@pytest.mark.filterwarnings("error:The demuxer")
def test_a_file_on_a_web_server_is_a_recording(clip):
    folder = write_video(clip.with_name("web.mkv"), noise(40)).parent
    with web_server(files_in(folder)) as host:
        assert len(read(f"http://{host}/web.mkv")) == 40


def test_opening_an_address_prints_nothing(clip):
    script = (
        "import sys; from rtrecog.settings.station import CameraSettings; "
        "from rtrecog.sources.opening import open_source; open_source(sys.argv[1], CameraSettings()).close()"
    )
    with web_server(files_in(clip.parent)) as host:
        command = [sys.executable, "-c", script, f"http://{host}/{clip.name}"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_server_without_ranges_is_named_as_the_cause(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", noise() * 30)  # too long for the decoder's buffer
    with web_server(files_in(clip.parent)) as host, pytest.raises(UserError, match="range requests"):
        read(f"http://{host}/{clip.name}")


def test_leaving_early_ends_the_reading_thread(clip):
    before = set(threading.enumerate())
    with open_source(str(clip), CameraSettings()) as source:
        next(iter(source))
        (reader,) = set(threading.enumerate()) - before
    reader.join(30)
    assert not reader.is_alive()


@pytest.mark.rig
def test_real_clips_agree_with_ffmpeg_in_count_and_orientation(shared_data):
    clips, output = sorted((shared_data / "clips").iterdir()), partial(subprocess.run, capture_output=True)
    assert len(clips) >= 6
    for path in clips:
        entries = [
            "-select_streams",
            "v:0",
            "-show_entries",
            "stream=nb_read_frames",
            "-of",
            "default=nw=1:nk=1",
        ]
        first = output(
            ["ffmpeg", "-i", path, "-frames:v", "1", "-f", "image2pipe", "-c:v", "png", "-"]
        ).stdout
        frames, upright = read(path), cv2.imdecode(np.frombuffer(first, np.uint8), cv2.IMREAD_COLOR)
        assert len(frames) == int(output(["ffprobe", "-count_frames", *entries, path]).stdout)
        assert cv2.absdiff(frames[0].image, upright).mean() < 5
        assert min(np.diff([frame.time for frame in frames])) >= 0
