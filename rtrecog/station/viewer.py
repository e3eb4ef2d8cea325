"""The station's window: it plays a recording in real time, and takes the keys."""

from collections import deque
from pathlib import Path
from time import monotonic

from rtrecog.arrays import Image
from rtrecog.results import FrameResult
from rtrecog.sinks.dashboard import SMALLEST, dashboard, preview_scale
from rtrecog.sinks.drawing import AMBER, Pen, blank
from rtrecog.sinks.narration import timestamp
from rtrecog.sinks.overlay import annotate
from rtrecog.sinks.sink import Sink
from rtrecog.sinks.window import Window
from rtrecog.sources.frame import Frame
from rtrecog.station.loop import Station

REDRAW_SECONDS = 1 / 70
KEY_SECONDS = 0.05
LOST_AFTER = 1.5


class Viewer(Sink):
    """Add it last to the sinks of a station that runs on the main thread.

    A pause holds a recording. On a camera it holds only the picture, and the other sinks go on.
    """

    def __init__(self, station: Station, pen: Pen) -> None:
        self._station, self._source, self._pen = station, station.source, pen
        self._window = Window(f"rtrecog: {Path(self._source.name).name or self._source.name}")
        self._shown = Frame(blank(*SMALLEST), 0, 0.0), FrameResult(0, 0.0)
        self._arrivals: deque[float] = deque(maxlen=30)
        self._paused = self._stepping = False
        self._drawn = 0.0
        self._zero: float | None = None
        """The clock's reading at the recording's time 0."""

    def write(self, frame: Frame, result: FrameResult) -> None:
        if not self._source.live:
            self._wait_for(frame.time)
        self._arrivals.append(monotonic())
        if not self._paused or self._stepping:
            self._shown, self._stepping = (frame, result), False
        if self._paused or monotonic() - self._drawn > REDRAW_SECONDS:
            self._draw()

    def idle(self) -> None:
        self._draw()

    def close(self) -> None:
        self._window.close()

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
        self._press(self._window.show(self._picture(), wait))

    def _picture(self) -> Image:
        frame, result = self._shown
        picture = annotate(frame.image, result, self._pen, preview_scale(frame.image), self._source.mirrored)
        if not self._arrivals:
            self._pen.banner(picture, "Starting...")
        elif self._source.live and monotonic() - self._arrivals[-1] > LOST_AFTER:
            self._pen.banner(picture, "No picture from the camera. Trying to reconnect...", ink=AMBER)
        return dashboard(picture, result, self._pen, self._status(frame), self._keys())

    def _status(self, frame: Frame) -> str:
        span = self._arrivals[-1] - self._arrivals[0] if self._arrivals else 0.0
        rate = f"{(len(self._arrivals) - 1) / span:.0f} fps" if span else "- fps"
        place = "live" if self._source.live else f"{timestamp(frame.time)}    frame {frame.number}"
        return f"{'paused' if self._paused else rate}    {place}"

    def _keys(self) -> dict[str, str]:
        return {"Space": "play" if self._paused else "pause", "N": "step", "B": "empty scene", "Q": "quit"}

    def _press(self, key: str | None) -> None:
        match (key or "").lower():
            case "q" | "escape":
                self._station.stop()
            case " ":
                self._paused = not self._paused
                self._arrivals = deque([monotonic()], maxlen=self._arrivals.maxlen)
            case "n":
                self._paused = self._stepping = True
            case "b" if self._station.recognizer:
                self._station.recognizer.relearn_background()
