"""A source that drops no frame, and decodes the next ones while the caller works."""

import logging
import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import JOIN_SECONDS, Source

READ_AHEAD, READ_AHEAD_BYTES = 6, 24_000_000  # whichever is more: enough to go on through a search
COPY_AGAIN = "check that it was copied whole."

type Cue = tuple[float, Callable[[], Image | None]]
"""A frame's time, and how to get its picture: frames before the start are never converted."""


class Playback(NamedTuple):
    """The stretch of a recording to read, in seconds, and where to report damage."""

    start: float = 0.0
    end: float = math.inf
    warn: Callable[[str], object] = logging.getLogger(__name__).warning

    def length(self, frames: float, rate: float) -> int | None:
        length = round(min(frames, self.end * rate) - self.start * rate)
        return length if length > 0 else None


class RecordedSource(Source):
    def __init__(
        self,
        name: str,
        cues: Generator[Cue],
        length: int | None,
        playback: Playback,
        if_empty: str = COPY_AGAIN,
    ) -> None:
        self.name, self.length, self._if_empty = name, length, if_empty
        self._start, self._end = playback.start, playback.end
        self._closed = False
        # Two SimpleQueues make a bounded queue without the Python-level locking of `queue.Queue`.
        self._ready: SimpleQueue[Frame | Exception | None] = SimpleQueue()
        self._room: SimpleQueue[None] = SimpleQueue()
        self._reader = Thread(target=self._read, args=(cues,), name="decoder", daemon=True)
        self._reader.start()

    def poll(self, patience: float) -> Iterator[Frame | None]:
        while not self._closed:
            try:
                item = self._ready.get(timeout=patience)
            except Empty:
                yield None
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            self._room.put(None)
            yield item

    def close(self) -> None:
        self._closed = True
        self._room.put(None)
        self._reader.join(JOIN_SECONDS)

    def _read(self, cues: Generator[Cue]) -> None:
        try:
            with closing(cues):
                for count, frame in enumerate(self._wanted(cues)):
                    self._ready.put(frame)
                    if count >= max(READ_AHEAD, READ_AHEAD_BYTES // frame.image.nbytes):
                        self._room.get()
        except Exception as error:
            self._ready.put(error)
        self._ready.put(None)

    def _wanted(self, cues: Iterable[Cue]) -> Iterator[Frame]:
        found, time = False, None
        for number, (time, picture) in enumerate(cues):
            if self._closed or time >= self._end:
                break
            if time >= self._start and (image := picture()) is not None:
                found = True
                yield Frame(image, number, time)
        if not found and not self._closed:
            raise UserError(f"{self.name} {self._why_empty(time)}")

    def _why_empty(self, reached: float | None) -> str:
        if reached is not None and reached < self._start:
            return f"ends at {reached:.2f} s: give an earlier --start."
        if reached is not None and reached >= self._end:
            return "has no frame between --start and --end: widen the stretch."
        return f"holds no frame that can be read: {self._if_empty}"
