"""The newest frame and the newest events, for viewers to fetch at their own pace.

The station only leaves things here. It never draws, encodes or sends, so no viewer can hold it up.
"""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator
from itertools import count
from time import monotonic

import cv2

from rtrecog.arrays import Image
from rtrecog.drawing.pen import resized
from rtrecog.results import FrameResult
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import EventSink
from rtrecog.sources.frame import Frame

LOST_AFTER = 3.0
KEPT_EVENTS = 1000
LOOK_EVERY, KEEP_ALIVE_EVERY = 0.05, 15.0
THUMBNAIL_SIDE = 256


def scale_to_fit(image: Image, side: int) -> float:
    return min(1.0, side / int(max(image.shape[:2])))


def jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def thumbnail(image: Image) -> bytes:
    scale = scale_to_fit(image, THUMBNAIL_SIDE)
    return jpeg(resized(image, round(image.shape[1] * scale), round(image.shape[0] * scale)))


class Monitor(EventSink):
    def __init__(self, origin: Origin) -> None:
        self.latest: tuple[Frame, FrameResult] | None = None
        self._origin, self._arrived, self._closed = origin, 0.0, False
        self._events: deque[tuple[int, str]] = deque(maxlen=KEPT_EVENTS)
        self._numbers = count(1)

    @property
    def connected(self) -> bool:
        return self.latest is not None and monotonic() - self._arrived < LOST_AFTER

    def write(self, frame: Frame, result: FrameResult) -> None:
        self.latest, self._arrived = (frame, result), monotonic()
        for event in result.events:
            self._events.append((next(self._numbers), json.dumps(event.to_json() | self._origin.fields())))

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
