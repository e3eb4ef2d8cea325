"""Opening a stream again when it repeats one frame."""

import logging
from concurrent.futures import Future
from time import monotonic

from rtrecog.errors import UserError
from rtrecog.sources.live import Connect, Feed, connecting, glance

log = logging.getLogger(__name__)

LONGEST_WAIT = 300.0  # seconds


class FreezeWatch:
    """A healthy camera repeats itself too, in the dark or before a still scene. So the old connection goes
    on giving frames until the new one has one, and the wait doubles each time that the picture is the same.
    """

    def __init__(self, name: str, connect: Connect, timeout: float) -> None:
        self._name, self._connect, self._timeout = name, connect, timeout
        self._wait, self._last, self._warned = timeout, b"", False

    def over(self, feed: Feed) -> Feed:
        """It ends if no second connection can be had, since some cameras allow only one."""
        successor: Future[Feed | None] | None = None
        since = monotonic()
        try:
            while (image := next(feed, None)) is not None:
                yield image
                if (seen := glance(image)) != self._last:
                    self._last, self._wait, since, successor = seen, self._timeout, monotonic(), None
                elif successor is None and monotonic() - since >= self._wait:
                    successor = self._renew()
                elif successor and successor.done():
                    if (fresh := successor.result()) is None:
                        return
                    feed.close()
                    feed, since, successor = fresh, monotonic(), None
        finally:
            feed.close()

    def _renew(self) -> Future[Feed | None]:
        if not self._warned:
            log.warning("%s repeats one frame; opening it again.", self._name)
        self._wait, self._warned = max(self._timeout, min(2 * self._wait, LONGEST_WAIT)), True
        return connecting(self._flowing)

    def _flowing(self) -> Feed | None:
        """A new feed, once it has given a frame."""
        try:
            feed = self._connect()
        except UserError:
            return None
        return None if next(feed, None) is None else feed
