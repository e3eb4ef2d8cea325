"""A source that keeps only its newest frame, and comes back after an unplug or a stall."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from threading import Condition, Event, Thread
from time import monotonic

import cv2

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import JOIN_SECONDS, Source

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.1, 1.0

Connect = Callable[[], cv2.VideoCapture]
"""Gives an open capture, or raises a `UserError` that says why not."""


def interruptibly(connect: Connect) -> cv2.VideoCapture:
    """Connect on another thread, so that Ctrl-C need not wait for a device or server that does not answer."""
    outcome: Future[cv2.VideoCapture] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(connect())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=attempt, name="connecting", daemon=True).start()
    return outcome.result()


class LiveSource(Source):
    """Frames are numbered as they arrive, so a gap in the numbers shows what a slow reader missed."""

    live = True

    def __init__(
        self,
        name: str,
        capture: cv2.VideoCapture,
        connect: Connect,
        timeout: float,
        warm_up: float = 0.0,
        mirrored: bool = False,
    ) -> None:
        self.name, self.mirrored = name, mirrored
        self._connect, self._timeout, self._warm_up = connect, timeout, warm_up
        self._newest: Frame | Exception | None = None
        self._count, self._began = 0, 0.0
        self._arrived, self._closed = Condition(), Event()
        self._reader = Thread(target=self._read, args=(capture,), name="camera", daemon=True)
        self._reader.start()

    def poll(self, patience: float) -> Iterator[Frame | None]:
        while not self._closed.is_set():
            with self._arrived:
                self._arrived.wait_for(lambda: self._newest is not None, patience)
                item, self._newest = self._newest, None
            if isinstance(item, Exception):
                raise item
            yield item

    def close(self) -> None:
        self._closed.set()
        self._reader.join(JOIN_SECONDS)

    def _read(self, capture: cv2.VideoCapture | None) -> None:
        try:
            while capture is not None:
                try:
                    self._relay(capture)
                finally:
                    capture.release()  # Only here: releasing during another thread's read crashes.
                capture = self._reconnect()
        except Exception as error:
            self._offer(error)

    def _relay(self, capture: cv2.VideoCapture) -> None:
        """Pass frames on until the capture fails, stalls or repeats itself. It never recovers from that."""
        opened = changed = monotonic()
        fingerprint = None
        while not self._closed.is_set() and (image := capture.read()[1]) is not None:
            now, previous = monotonic(), fingerprint
            fingerprint = capture.get(cv2.CAP_PROP_POS_MSEC), image[::32, ::32].tobytes()
            if (
                now - changed >= self._timeout
            ):  # A read that timed out can still give the decoder's last frame.
                return
            if fingerprint != previous:
                changed = now
            if now - opened >= self._warm_up:
                self._publish(image, now)

    def _publish(self, image: Image, now: float) -> None:
        if self._count == 0:
            self._began = now
        self._offer(Frame(image, self._count, now - self._began))
        self._count += 1

    def _offer(self, item: Frame | Exception) -> None:
        with self._arrived:
            self._newest = item
            self._arrived.notify()

    def _reconnect(self) -> cv2.VideoCapture | None:
        if not self._closed.is_set():
            log.warning("Lost %s; trying to reconnect.", self.name)
        wait = FIRST_WAIT
        while not self._closed.wait(wait):
            try:
                capture = self._connect()
            except UserError:
                wait = min(2 * wait, LONGEST_WAIT)
            else:
                log.warning("Reconnected to %s.", self.name)
                return capture
        return None
