import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from itertools import count, islice, repeat
from queue import Queue
from threading import Event, Lock

import cv2
import pytest

from rtrecog.errors import UserError
from rtrecog.settings.station import CameraSettings
from rtrecog.sources import freezing
from rtrecog.sources.addresses import parse_address, without_secrets
from rtrecog.sources.live import LiveSource
from rtrecog.sources.opening import open_source
from tests.rigs.processes import free_port, web_server
from tests.station.scripted import picture


class FedCamera:
    """Gives the pictures that the test puts in. `feed` returns once the reader has asked for more."""

    def __init__(self):
        self._pictures, self._asked = Queue(), Queue()

    def feed(self, *levels):
        for level in levels:
            self._asked.get(timeout=30)
            self._pictures.put(level)
        if levels[-1] is not None:
            self._asked.put(self._asked.get(timeout=30))

    def pictures(self):
        self._asked.put(None)
        for level in iter(self._pictures.get, None):
            yield picture(level)
            self._asked.put(None)


def test_a_slow_reader_always_gets_the_newest_frame():
    capture = FedCamera()
    with LiveSource("test", capture.pictures(), None) as source:
        frames = iter(source)
        for newest in (9, 19, 29):
            capture.feed(*range(newest - 9, newest + 1))
            frame = next(frames)
            assert (frame.number, frame.image[0, 0, 0]) == (newest, newest)


def test_a_dead_capture_is_replaced_and_time_goes_on():
    first, second = FedCamera(), FedCamera()
    attempts = iter([None, None, second])

    def connect():
        if capture := next(attempts):
            return capture.pictures()
        raise UserError("still unplugged")

    with LiveSource("test", first.pictures(), connect) as source:
        first.feed(1, None)
        second.feed(2)
        frame = next(iter(source))
    assert (frame.number, frame.image[0, 0, 0]) == (1, 2)
    assert frame.time >= 0.7  # The waits before the three attempts doubled from 0.1 s.


def test_a_fault_in_the_reading_thread_reaches_the_caller():
    capture = FedCamera()
    with LiveSource("test", capture.pictures(), lambda: 1 / 0) as source, pytest.raises(ZeroDivisionError):
        capture.feed(None)
        list(source)


class MjpegCamera(BaseHTTPRequestHandler):
    def send(self, images):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            for image in images:
                data = cv2.imencode(".jpg", image)[1].tobytes()
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                self.wfile.write(head.encode() + data + b"\r\n")
                time.sleep(0.01)


def levels_of(source, most=3000):
    return (frame.image[0, 0, 0] for frame in islice(source.poll(0.01), most) if frame)


@pytest.mark.parametrize("clients", ["many", "one"])
def test_a_stream_that_repeats_one_frame_is_opened_again(clients):
    levels, taken = iter([0]), Lock()

    class Camera(MjpegCamera):
        def do_GET(self):
            if clients == "one" and not taken.acquire(blocking=False):
                return self.send_error(503)
            self.send(repeat(picture(next(levels, 255))))
            return clients == "one" and taken.release()

    with web_server(Camera) as host, open_source(f"http://{host}/", CameraSettings(timeout=0.5)) as source:
        assert 255 in levels_of(source)


def test_a_dark_camera_gives_frames_while_it_is_opened_again_ever_more_seldom(monkeypatch):
    now, opened, answer = [0], [], Event()
    monkeypatch.setattr(freezing, "monotonic", lambda: now[0])

    def dark():
        yield from repeat(picture(0))

    def connect():
        opened.append(now[0])
        answer.wait(30)
        return dark()

    for _ in islice(freezing.FreezeWatch("test", connect, timeout=5).over(dark()), 80):
        now[0] += 1
        if now[0] >= 20:  # the first new connection takes that long
            answer.set()
        for thread in threading.enumerate():
            if thread.name == "connecting":
                thread.join(30 if answer.is_set() else 0.01)
    assert now == [80] and len(opened) == 3 and opened[2] - opened[1] >= 20


def test_a_refused_password_is_called_so():
    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(401)

    with web_server(Camera) as host, pytest.raises(UserError, match="refuses the user name") as error:
        open_source(f"http://me:hunter2@{host}/", CameraSettings())
    assert "hunter2" not in str(error.value)


def test_an_mjpeg_stream_survives_a_stall_and_a_change_of_size(caplog):
    sizes = iter([(320, 240)])

    class Camera(MjpegCamera):
        def do_GET(self):
            size = next(sizes, (160, 120))
            self.send(picture(number % 256, size) for number in (range(60) if size[0] == 320 else count()))
            self.rfile.read(1)  # Silent until the client gives up.

    with (
        web_server(Camera) as host,
        open_source(f"http://me:hunter2@{host}/", CameraSettings(timeout=2)) as source,
    ):
        shapes = (frame.image.shape[:2] for frame in islice(source.poll(0.1), 2000) if frame)
        assert source.live and not source.mirrored
        assert (240, 320) in shapes and (120, 160) in shapes
    assert "Lost" in caplog.text and "hunter2" not in caplog.text + source.name


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_stream_that_is_not_there_is_explained_without_its_password(scheme, capfd):
    with pytest.raises(UserError, match="No video from") as error:
        open_source(f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/a?pwd=hunter2", CameraSettings())
    assert "hunter2" not in str(error.value) + "".join(capfd.readouterr())


def test_a_server_that_never_answers_times_out():
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(UserError, match="timeout"):
        open_source(f"rtsp://127.0.0.1:{server.getsockname()[1]}/", CameraSettings(timeout=0.5))


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://me:s3cret@cam:554/main", "rtsp://cam:554/main"),
        ("rtsp://me:s3@c/r#e?t@cam/main", "rtsp://cam/main"),
        ("http://cam/video.cgi?usr=me&p=s3cret", "http://cam/video.cgi"),
        ("http://cam/video.cgi?pwd=s3@cret", "http://..."),
        ("rtsp://cam/user=me&password=s3cret&channel=1", "rtsp://cam/user=me&password=***&channel=1"),
        ("rtsp://cam/user=me_password=s3cret_channel=1", "rtsp://cam/user=me_password=***"),
    ],
)
def test_secrets_are_taken_out_of_addresses(address, shown):
    assert without_secrets(address) == shown


def test_a_mistyped_address_keeps_its_password_to_itself():
    with pytest.raises(UserError) as error:
        open_source("rtsp:/me:hunter2@cam/main", CameraSettings())
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("text", ["broker", "ftp://a", "mqtt://", "mqtt://a:port", "mqtt://me:1/hunter2@a"])
def test_a_bad_receiver_address_is_refused_without_being_repeated(text):
    with pytest.raises(UserError, match="MQTT address") as error:
        parse_address(text, ("mqtt",), "MQTT")
    assert "hunter2" not in str(error.value)
