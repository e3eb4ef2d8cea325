"""The guided capture as a process, on OpenCV's real V4L2 backend."""

import os
import pty
import subprocess
from pathlib import Path

import pytest

from rtrecog.demo.render import Pose
from rtrecog.outlining.masks import box_of
from rtrecog.storage.folder import GalleryFolder
from tests.enrollment.board import Board
from tests.enrollment.filming import BENCH, empty, standing, turning
from tests.rigs.desktop import press, window
from tests.rigs.processes import RTRECOG, Watched, until
from tests.rigs.webcam import Webcam

pytestmark = pytest.mark.rig


@pytest.fixture
def webcam(cli, tmp_path):
    camera = Webcam(tmp_path / "webcam")
    camera.film(empty(0.1))
    return camera


def enrolling(webcam, *words, **options):
    environment = {**webcam.environment, "DISPLAY": os.environ.get("DISPLAY", "")}
    words = "enroll", "mug", "--gallery", "gallery", "--features", "classic", *words
    return Watched(*RTRECOG, *words, env=environment, **options)


def says(process, words):
    until(lambda: process.said(words) or process.poll() is not None)


def angles():
    return [[view.angle for view in stored.views()] for stored in GalleryFolder(Path("gallery")).captures()]


def test_a_turntable_in_the_terminal_alone(webcam):
    turn = turning("mug", range(0, 360, 2))
    with enrolling(webcam) as process:
        says(process, "Put the object")
        webcam.film(turn)
        assert process.ended() == 0
    assert process.said("with angles") and len(angles()[0]) > 20


def test_manual_steps_by_keys_in_the_terminal(webcam):
    keyboard, terminal = pty.openpty()
    with enrolling(webcam, "--mode", "steps", "--views", 4, stdin=terminal) as process:
        says(process, "Put the object")
        webcam.film([standing("mug")])
        says(process, "for view 2")
        os.write(keyboard, b" ")
        says(process, "for view 3")
        os.write(keyboard, b"\n")
        assert process.ended() == 0
    assert angles() == [[0, 90]]


def test_an_alarm_fails_the_command_and_keeps_the_views_so_far(webcam):
    with Board("grbl", {3: "ALARM:2\r\n"}) as board, enrolling(webcam, "--turntable", board.port) as process:
        says(process, "Put the object")
        webcam.film([standing("mug")])
        assert process.ended() == 1
    assert "ALARM:2" in process.err[-1] and angles() == [[0, 10, 20]]


@pytest.mark.parametrize(("key", "status", "kept"), [("Return", 0, [[None]]), ("Escape", 1, [])])
def test_keys_in_the_window(webcam, display, key, status, kept):
    with enrolling(webcam) as process:
        says(process, "Put the object")
        webcam.film([standing("mug")])
        says(process, "not moving")
        window()
        press(key)
        assert process.ended() == status
    assert angles() == kept


def test_a_drag_in_the_window_says_which_thing_is_meant(webcam, display):
    webcam.film([BENCH.frame(Pose("cube", 30, 0.25, size=0.45), Pose("can", 30, 0.75, size=0.45))])
    with enrolling(webcam) as process:
        says(process, "Put the object")
        # The preview is mirrored, and 720 pixels wide: this is round the can.
        moves = "mousemove -w {0} 110 160 mousedown 1 sleep 0.2 mousemove -w {0} 250 420 sleep 0.2 mouseup 1"
        subprocess.run(["xdotool", *moves.format(window()).split()], check=True)
        says(process, "not moving")
        press("Return")
        assert process.ended() == 0
    (view,) = GalleryFolder(Path("gallery")).captures()[0].views()
    assert box_of(view.mask).height > 1.4 * box_of(view.mask).width
