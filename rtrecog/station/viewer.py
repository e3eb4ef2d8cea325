"""The station's window: it plays a recording in real time, and takes the keys."""

from collections import deque
from pathlib import Path
from time import monotonic

from rtrecog.arrays import Image
from rtrecog.drawing.dashboard import SMALLEST, dashboard, preview_scale
from rtrecog.drawing.overlay import annotate
from rtrecog.drawing.pen import AMBER, TEXT, Colour, Pen, blank
from rtrecog.drawing.window import Window
from rtrecog.results import FrameResult
from rtrecog.sinks.narration import timestamp
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.station.loop import Station
from rtrecog.station.teaching import NAMING_KEYS, Teacher
from rtrecog.status import Status

REDRAW_SECONDS = 1 / 70
KEY_SECONDS = 0.05
LOST_AFTER = 1.5


class Viewer(Sink):
    """Add it last to the sinks of a station that runs on the main thread.

    A pause holds a recording. On a camera it holds only the picture, and the other sinks go on.
    """

    def __init__(self, station: Station, pen: Pen, teacher: Teacher | None = None) -> None:
        self._teacher = teacher
        self._station, self._source, self._pen = station, station.source, pen
        self._window = Window(f"rtrecog: {Path(self._source.name).name or self._source.name}")
        self._shown = Frame(blank(*SMALLEST), 0, 0.0), FrameResult(0, 0.0)
        self._noted: Status | None = None
        self._arrivals: deque[float] = deque(maxlen=30)
        self._paused = self._stepping = False
        self._drawn = 0.0
        self._zero: float | None = None
        """The clock's reading at the recording's time 0."""

    def write(self, frame: Frame, result: FrameResult) -> None:
        if not self._source.live:
            self._wait_for(frame.time)
        self._arrivals.append(monotonic())
        if self._teacher:
            self._teacher.feed(frame)
        if not self._paused or self._stepping:
            self._shown, self._stepping = (frame, result), False
        if self._paused or monotonic() - self._drawn > REDRAW_SECONDS:
            self._draw()

    def finish(self, frame: Frame, result: FrameResult) -> None:
        self._shown = frame, result

    def note(self, status: Status) -> None:
        self._noted = status

    def idle(self) -> None:
        self._draw()

    def close(self) -> None:
        self._window.close()
        if self._teacher:
            self._teacher.close()

    def _wait_for(self, time: float) -> None:
        """Hold a frame back until it is due, or through a pause. One that is late resets the clock."""
        while not self._station.stopping and not self._stepping:
            if self._paused:
                self._zero = None
                self._draw(KEY_SECONDS)
            elif self._zero is None or (early := self._zero + time - monotonic()) < -0.25:
                self._zero = monotonic() - time
            elif early > 0.001:
                self._press(self._window.key(min(early, KEY_SECONDS)))
            else:
                return

    def _draw(self, wait: float = 0.0) -> None:
        self._drawn = monotonic()
        if self._teacher and self._teacher.naming:
            wait = KEY_SECONDS  # Of the keys pressed between two waits, OpenCV keeps only the last.
        self._press(self._window.show(self._picture(), wait))

    def _picture(self) -> Image:
        (frame, result), mirrored = self._shown, self._source.mirrored
        if self._teacher and self._teacher.lesson and not self._lost():
            return self._teacher.lesson.drawn(frame.image, self._pen, self._window, mirrored)
        self._window.pointed()  # A click from before a capture must not count in it.
        picture = annotate(frame.image, result, self._pen, preview_scale(frame.image), mirrored, self._noted)
        if banner := self._banner():
            self._pen.banner(picture, banner[0], ink=banner[1], top=True)
        return dashboard(picture, result, self._pen, self._status(frame), self._keys())

    def _lost(self) -> bool:
        return self._source.live and bool(self._arrivals) and monotonic() - self._arrivals[-1] > LOST_AFTER

    def _banner(self) -> tuple[str, Colour] | None:
        if not self._arrivals:
            return "Starting...", TEXT
        if self._lost():
            return "No picture from the camera. Trying to reconnect...", AMBER
        return self._teacher.banner() if self._teacher else None

    def _status(self, frame: Frame) -> str:
        span = self._arrivals[-1] - self._arrivals[0] if self._arrivals and not self._lost() else 0.0
        rate = f"{(len(self._arrivals) - 1) / span:.0f} fps" if span else "- fps"
        place = "live" if self._source.live else f"{timestamp(frame.time)}    frame {frame.number}"
        return f"{'paused' if self._paused else rate}    {place}"

    def _keys(self) -> dict[str, str]:
        if self._teacher and self._teacher.naming:
            return NAMING_KEYS
        playing = {"Space": "play" if self._paused else "pause", "N": "step"}
        return playing | ({"E": "enroll"} if self._teacher else {}) | {"B": "empty scene", "Q": "quit"}

    def _press(self, key: str | None) -> None:
        if self._window.closed:
            self._station.stop()
        elif key and self._teacher and self._teacher.takes_keys:
            self._teacher.press(key)
        elif key:
            self._command(key.lower())

    def _command(self, key: str) -> None:
        match key:
            case "q" | "escape":
                self._station.stop()
            case " ":
                self._paused = not self._paused
                self._arrivals = deque([monotonic()], maxlen=self._arrivals.maxlen)
            case "n":
                self._paused = self._stepping = True
            case "b":
                self._station.recognizer.relearn_background()
            case "e" if self._teacher:
                self._paused = False
                self._teacher.begin()
