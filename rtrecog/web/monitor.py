"""The newest frame and the newest events, for viewers to fetch at their own pace.

The station only leaves things here. It never draws, encodes or sends, so no viewer can hold it up.
"""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator
from itertools import count
from time import monotonic, sleep

from rtrecog.errors import UserError
from rtrecog.results import FrameResult
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Sink
from rtrecog.sources.frame import Frame
from rtrecog.status import Status

LOST_AFTER = 3.0
KEPT_EVENTS = 1000
LOOK_EVERY, KEEP_ALIVE_EVERY = 0.05, 15.0
NO_PICTURE = "No picture is coming. Check the camera, and try again."


class Monitor(Sink):
    def __init__(self, origin: Origin) -> None:
        self.latest: tuple[Frame, FrameResult] | None = None
        self._origin, self._arrived, self._closed = origin, 0.0, False
        self._events: deque[tuple[int, str]] = deque(maxlen=KEPT_EVENTS)
        self._numbers, self._available = count(1), True

    @property
    def connected(self) -> bool:
        return self._available and self.latest is not None and monotonic() - self._arrived < LOST_AFTER

    def next_frame(self) -> Frame:
        """One that arrives from now on. The newest may be the last of a camera that has just died."""
        before = self.latest
        while self.connected and self.latest is before:
            sleep(LOOK_EVERY)
        if self.latest is None or self.latest is before:
            raise UserError(NO_PICTURE)
        return self.latest[0]

    def write(self, frame: Frame, result: FrameResult) -> None:
        self.latest, self._arrived = (frame, result), monotonic()
        self._keep_events(result)

    def finish(self, frame: Frame, result: FrameResult) -> None:
        """The frame is an old one, and so no sign of life."""
        self._keep_events(result)

    def note(self, status: Status) -> None:
        self._available = status.available

    def close(self) -> None:
        self._closed = True

    async def event_stream(self) -> AsyncIterator[str]:
        """Server-sent events from now on. A gap in their ids shows what a slow reader missed."""
        sent, spoke = self._events[-1][0] if self._events else 0, monotonic()
        yield ": listening\n\n"
        closed = False
        while not closed:
            await asyncio.sleep(LOOK_EVERY)
            closed = self._closed  # Read first, so that the closing events still go out.
            for number, record in self._events.copy():
                if number > sent:
                    sent = number
                    yield f"id: {number}\ndata: {record}\n\n"
            if monotonic() - spoke > KEEP_ALIVE_EVERY:
                spoke = monotonic()
                yield ": listening\n\n"

    def _keep_events(self, result: FrameResult) -> None:
        for event in result.events:
            self._events.append((next(self._numbers), json.dumps(event.to_json() | self._origin.fields())))
