"""`run` and `cameras` as processes, on OpenCV's real V4L2 and RTSP backends."""

import json
import signal
import subprocess

import pytest

from rtrecog.storage.folder import GalleryFolder
from tests.rigs.desktop import press, window
from tests.rigs.processes import RTRECOG, Watched, mediamtx, mosquitto, until
from tests.rigs.subscriber import subscriber
from tests.rigs.webcam import Webcam
from tests.station.bench import empty, showing, teach, visits
from tests.station.scripted import write_video

pytestmark = pytest.mark.rig


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return teach(tmp_path_factory.mktemp("live"), "mug", "can")


@pytest.fixture
def webcam(tmp_path):
    camera = Webcam(tmp_path / "webcam")
    camera.film(empty())
    return camera


def station(model, *words, camera=None, webcam=None):
    settings = model.with_name("settings.yaml")
    settings.write_text(json.dumps({"camera": {"warm_up": 0.1, "timeout": 2, **(camera or {})}}))
    words = ["--model", model, "--config", settings, "--jsonl", "-", *words]
    return Watched(*RTRECOG, "run", *words, env=webcam and webcam.environment)


def sees(process, *names):
    """Wait for a new result that names just these objects."""
    known = len(process.out)

    def latest():
        assert process.poll() is None
        return [seen["label"] for seen in json.loads(process.out[-1])["objects"]]

    until(lambda: len(process.out) > known and latest() == list(names))


def test_cameras_leaves_out_metadata_and_infrared_nodes(webcam):
    listed = subprocess.check_output([*RTRECOG, "cameras", "--json"], env=webcam.environment)
    assert json.loads(listed) == {
        "source": "0",
        "name": "Bench Camera",
        "sizes": [[320, 240]],
        "lasting": None,
    }


def test_cameras_says_what_a_ribbon_camera_needs(webcam):
    with webcam.fault("ribbon"):
        assert b"libcamera" in subprocess.check_output([*RTRECOG, "cameras"], env=webcam.environment)


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("unplugged", "plug one in"),
        ("busy", "close the program"),
        ("forbidden", "usermod"),
        ("ribbon", "rpiCamera"),
    ],
)
def test_a_camera_that_cannot_be_used_gets_its_remedy(model, webcam, fault, remedy):
    with webcam.fault(fault), station(model, webcam=webcam) as process:
        assert process.ended() == 1
    assert remedy in process.err[-1]


def test_camera_settings_are_read_back(model, webcam):
    with station(
        model, camera={"width": 1280, "fps": 30, "exposure": 900, "focus": 3}, webcam=webcam
    ) as process:
        sees(process)
    refusals = [line.split("but the camera ")[1] for line in process.err if line.startswith("camera.")]
    assert refusals == ["uses 320.\n", "uses 500.\n", "has no such control.\n"]


def test_a_webcam_survives_an_unplug_a_stall_a_freeze_and_a_change_of_size(model, webcam):
    with station(model, webcam=webcam) as process:
        sees(process)
        for fault, name in ("unplugged", "mug"), ("stalled", "can"), ("frozen", "mug"):
            losses = process.said("Lost")
            with webcam.fault(fault):
                until(lambda: process.said("Lost") > losses)  # noqa: B023
                webcam.film(showing(name))
            sees(process, name)
        webcam.film(empty((480, 360)))
        sees(process)
        webcam.film(showing("can", (480, 360)))
        sees(process, "can")
        with webcam.fault("stalled"):
            assert process.ended(signal.SIGTERM) == 0
    times = [line["time"] for line in process.records]
    assert times == sorted(times)


def test_an_object_is_enrolled_from_a_webcam_and_then_recognised_from_it(webcam, tmp_path):
    places = ["--gallery", tmp_path / "gallery", "--model", tmp_path / "model.npz", "--features", "classic"]
    with Watched(*RTRECOG, "enroll", "juice", *places, env=webcam.environment) as enrolling:
        until(lambda: enrolling.said("Put the object") or enrolling.poll())
        webcam.film(showing("carton"))
        assert enrolling.ended() == 0
    webcam.film(empty())
    with station(tmp_path / "model.npz", webcam=webcam) as process:
        sees(process)
        webcam.film(showing("carton"))
        sees(process, "juice")


def test_an_object_is_enrolled_by_a_key_while_the_run_goes_on(display, webcam, tmp_path):
    with station(teach(tmp_path, "mug"), "--gallery", tmp_path / "gallery", webcam=webcam) as process:
        sees(process)
        window()
        for key in "e", "q", "t", "Return":  # Q is a letter here. A result between keys shows each was taken.
            press(key)
            sees(process)
        asked = json.loads(process.out[-1])["time"] + 5  # It learns the empty scene first.
        until(lambda: json.loads(process.out[-1])["time"] > asked)
        webcam.film(showing("carton"))
        sees(process, "qt")
        press("q")
        assert process.ended() == 0
    assert GalleryFolder(tmp_path / "gallery").names() == ["mug", "qt"]


def test_mosquitto_hears_each_visit_once_and_then_the_last_will(model, webcam, tmp_path):
    with mosquitto(tmp_path) as broker, subscriber(broker.port) as heard:
        with station(model, "--mqtt", f"mqtt://me:hunter2@127.0.0.1:{broker.port}", webcam=webcam) as process:
            sees(process)
            until(lambda: heard["rtrecog/availability"])
            with broker.stopped():
                webcam.film(showing("mug"))
                sees(process, "mug")
            webcam.film(empty())
            until(lambda: len(heard["rtrecog/events"]) >= 2)
        until(lambda: heard["rtrecog/availability"][-2:] == ["online", "offline"])
    events = [json.loads(event) for event in heard["rtrecog/events"]]
    assert [(event["event"], event["label"]) for event in events] == [("appeared", "mug"), ("left", "mug")]
    assert not process.said("hunter2")


def test_a_dead_camera_is_offline_and_its_object_comes_back_with_it(model, webcam, tmp_path):
    def told(availability, presence):
        latest = heard["rtrecog/availability"][-1:] + heard["rtrecog/objects/mug/present"][-1:]
        return latest == [availability, presence]

    with mosquitto(tmp_path) as broker, subscriber(broker.port) as heard:
        with station(model, "--mqtt", f"mqtt://127.0.0.1:{broker.port}", webcam=webcam) as process:
            sees(process)
            webcam.film(showing("mug"))
            until(lambda: told("online", "ON"))
            with webcam.fault("unplugged"):
                until(lambda: told("offline", "OFF"))
            until(lambda: told("online", "ON"))
        assert json.loads(heard["rtrecog/events"][1])["event"] == "left"


def test_recognition_resumes_after_an_rtsp_server_is_stopped_or_frozen(model, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", visits("mug"))
    with mediamtx(tmp_path, clip, "hunter2") as server:
        address = f"rtsp://viewer:hunter2@127.0.0.1:{server.port}/bench"
        until(
            lambda: (
                subprocess.run(["ffprobe", "-v", "quiet", "-rtsp_transport", "tcp", address]).returncode == 0
            )
        )
        with station(model, address, camera={"timeout": 5}) as process:
            sees(process, "mug")
            for outage in server.stopped, server.frozen:
                losses = process.said("Lost")
                with outage():
                    until(lambda: process.said("Lost") > losses)  # noqa: B023
                sees(process, "mug")
            with server.frozen():
                assert process.ended(signal.SIGINT) == 0
    assert "hunter2" not in "".join(process.out + process.err)
