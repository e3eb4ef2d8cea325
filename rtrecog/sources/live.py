"""A source that keeps only its newest frame, and comes back after an unplug or a stall."""

import logging
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from threading import Condition, Event, Thread
from time import monotonic

from rtrecog.arrays import Image
from rtrecog.errors import UserError
from rtrecog.sources.frame import Frame
from rtrecog.sources.source import JOIN_SECONDS, Source

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.1, 1.0

type Feed = Generator[Image]
"""The pictures of one connection, until it fails or stalls. Closing it lets go of the camera."""
type Connect = Callable[[], Feed]
"""Gives a new feed, or raises a `UserError` that says why not."""


def connecting[T](connect: Callable[[], T]) -> Future[T]:
    """Connect on another thread, so that Ctrl-C need not wait for a device or server that does not answer."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(connect())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=attempt, name="connecting", daemon=True).start()
    return outcome


def glance(image: Image) -> bytes:
    """Enough of a picture to tell whether it is the very same as another."""
    return image[::16, ::16].tobytes()


class LiveSource(Source):
    """Frames are numbered as they arrive, so a gap in the numbers shows what a slow reader missed."""

    live = True

    def __init__(
        self, name: str, feed: Feed, connect: Connect, warm_up: float = 0.0, mirrored: bool = False
    ) -> None:
        self.name, self.mirrored = name, mirrored
        self._connect, self._warm_up = connect, warm_up
        self._newest: Frame | Exception | None = None
        self._count, self._began = 0, 0.0
        self._arrived, self._closed = Condition(), Event()
        self._reader = Thread(target=self._read, args=(feed,), name="camera", daemon=True)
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

    def _read(self, feed: Feed | None) -> None:
        try:
            while feed is not None:
                with closing(feed):  # Only here: closing during another thread's read crashes.
                    self._relay(feed)
                feed = self._reconnect()
        except Exception as error:
            self._offer(error)

    def _relay(self, feed: Feed) -> None:
        opened = monotonic()
        for image in feed:
            if self._closed.is_set():
                return
            if (now := monotonic()) - opened >= self._warm_up:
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

    def _reconnect(self) -> Feed | None:
        if not self._closed.is_set():
            log.warning("Lost %s; trying to reconnect.", self.name)
        wait = FIRST_WAIT
        while not self._closed.wait(wait):
            try:
                feed = self._connect()
            except UserError:
                wait = min(2 * wait, LONGEST_WAIT)
            else:
                log.warning("Reconnected to %s.", self.name)
                return feed
        return None
