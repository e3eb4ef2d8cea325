"""The real window, under a window manager, with keys from xdotool."""

import subprocess
import sys

import pytest

from tests.rigs.desktop import press, window
from tests.rigs.processes import Watched, until

pytestmark = pytest.mark.rig

PLAYER = """
import sys, time
from itertools import repeat
from rtrecog.drawing.pen import Pen
from rtrecog.station.loop import Station
from rtrecog.station.viewer import Viewer
from tests.station.scripted import BrightIsMug, Collector, Script

class Printer(Collector):
    def write(self, frame, result):
        print(frame.number, time.monotonic(), recognizer.relearnt, flush=True)

recognizer = BrightIsMug()
station = Station(Script(repeat(255, int(sys.argv[1]))), recognizer)
with Viewer(station, Pen()) as viewer:
    station.sinks += [viewer, Printer()]
    station.run()
"""


def test_a_recording_plays_no_faster_than_it_was_filmed(display):
    with Watched(sys.executable, "-c", PLAYER, 46) as player:
        assert player.ended() == 0
    times = [float(line.split()[1]) for line in player.out]
    assert (
        len(times) == 46 and times[-1] - times[0] > 1.0
    )  # 1.5 s, less the time that the window takes to open
    assert not player.err


def test_keys_pause_step_and_quit(display):
    with Watched(sys.executable, "-c", PLAYER, 10**6) as player:
        window()
        press("space", "b", "n")  # The frame that shows the B was pressed is the one that was stepped to.
        until(lambda: player.out and player.out[-1].split()[2] == "1")
        paused_at = len(player.out)
        press("n", "n", "q")
        assert player.ended() == 0
    assert len(player.out) == paused_at + 3  # Two steps, and the frame that was held when it quit.


def test_closing_the_window_ends_the_run(display):
    with Watched(sys.executable, "-c", PLAYER, 10**6) as player:
        subprocess.run(["wmctrl", "-i", "-c", window()], check=True)
        assert player.ended() == 0
