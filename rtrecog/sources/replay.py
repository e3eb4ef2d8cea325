"""A recording that stands in for a camera."""

from collections.abc import Callable, Iterator
from threading import Event
from time import monotonic

from rtrecog.sources.frame import Frame
from rtrecog.sources.source import Source

GAP = 0.1
"""Seconds between the last frame of one round and the first of the next."""


class Replay(Source):
    """Plays a recording at its own pace, round and round. Numbers and times keep rising."""

    live = True

    def __init__(self, recording: Source, reopen: Callable[[], Source]) -> None:
        self.name = recording.name
        self._recording, self._reopen = recording, reopen
        self._closed, self._rewound = Event(), Event()
        self._number, self._time = -1, -GAP

    def rewind(self) -> None:
        """Start the next round now. One frame of this round may still be on its way."""
        self._rewound.set()

    def poll(self, patience: float) -> Iterator[Frame | None]:
        while not self._closed.is_set():
            self._rewound.clear()
            with self._recording:
                yield from self._round(patience)
            if not self._closed.is_set():
                self._recording = self._reopen()

    def close(self) -> None:
        self._closed.set()
        self._recording.close()

    def _round(self, patience: float) -> Iterator[Frame | None]:
        previous, due = None, monotonic()
        for frame in self._recording:
            step = GAP if previous is None else frame.time - previous
            previous, due = frame.time, max(due + step, monotonic())
            yield from self._waiting(due, patience)
            if self._rewound.is_set():
                return
            self._number, self._time = self._number + 1, self._time + step
            yield Frame(frame.image, self._number, self._time)

    def _waiting(self, due: float, patience: float) -> Iterator[None]:
        while due - monotonic() > patience and not self._closed.wait(patience):
            yield None
        self._closed.wait(due - monotonic())
