"""A source that drops no frame, and decodes the next ones while the caller works."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from queue import Empty, SimpleQueue
from threading import Thread

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import JOIN_SECONDS, Source

READ_AHEAD = 6

Cue = tuple[float, Callable[[], Image | None]]
"""A frame's time, and how to get its picture: frames before the start are never converted."""


class RecordedSource(Source):
    def __init__(
        self,
        name: str,
        cues: Generator[Cue, None, None],
        length: int | None,
        start: float | None = None,
        end: float | None = None,
    ) -> None:
        self.name, self.length = name, length
        self._start, self._end = start or 0.0, math.inf if end is None else end
        self._closed = False
        # Two SimpleQueues make a bounded queue at a tenth of the cost of `queue.Queue`.
        self._ready: SimpleQueue[Frame | Exception | None] = SimpleQueue()
        self._room: SimpleQueue[None] = SimpleQueue()
        for _ in range(READ_AHEAD):
            self._room.put(None)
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

    def _read(self, cues: Generator[Cue, None, None]) -> None:
        try:
            with closing(cues):
                for frame in self._wanted(cues):
                    self._ready.put(frame)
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
        if found or self._closed:
            return
        if time is not None and time < self._start:
            raise UserError(f"{self.name} ends at {time:.2f} s: give an earlier --start.")
        if time is not None and time >= self._end:
            raise UserError(f"{self.name} has no frame between --start and --end: widen the stretch.")
        raise UserError(f"{self.name} holds no frame that can be read: check that it was copied whole.")
