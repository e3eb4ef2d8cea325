"""Sending events to another program without ever waiting for it."""

import json
import logging
from collections import deque
from threading import Condition, Thread
from time import monotonic
from typing import Protocol

from rtrecog.results import FrameResult
from rtrecog.sinks.records import Origin, event_records
from rtrecog.sinks.sink import EventSink, Stop
from rtrecog.sources.frame import Frame

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 0.25, 5.0
LAST_WAIT = 5.0
"""The seconds that a receiver has after a stop; and when a recording ends, for each event."""
MOST_FAILURES = 5


class Refused(Exception):
    """The receiver will never take this message."""


class Failed(OSError):
    """The receiver broke down over this message, and may do so every time."""


class Receiver(Protocol):
    name: str
    down: bool
    """The last attempt to connect to it failed."""

    def deliver(self, message: bytes) -> None:
        """Return once it has arrived. Raise `OSError` if another try might work, and else `Refused`."""

    def close(self) -> None: ...


class Outbox(EventSink):
    """Delivers in order, on its own thread. Beyond `backlog` waiting messages, the oldest are dropped."""

    def __init__(self, receiver: Receiver, origin: Origin, backlog: int, stop: Stop) -> None:
        self._receiver, self._origin, self._stop = receiver, origin, stop
        self._waiting: deque[bytes] = deque(maxlen=backlog)
        self._changed = Condition()
        self._closed, self._complaint = False, ""
        self.posted = self.delivered = self.dropped = 0
        Thread(target=self._work, name="outbox", daemon=True).start()

    def write(self, frame: Frame, result: FrameResult) -> None:
        for record in event_records(result):
            self._post(json.dumps(record | self._origin.fields()).encode())

    def close(self) -> None:
        with self._changed:
            seen, since = self.delivered, monotonic()
            while self._unsettled() and not self._out_of_time() and monotonic() - since < LAST_WAIT:
                self._changed.wait(0.02)
                if self.delivered != seen:
                    seen, since = self.delivered, monotonic()
            self._closed = True
            self._changed.notify_all()
        self._receiver.close()
        if lost := self.posted - self.delivered:
            log.warning("%d of %d events did not reach %s.", lost, self.posted, self._receiver.name)

    def _out_of_time(self) -> bool:
        return self._stop.overdue if self._receiver.down else self._stop.older_than(LAST_WAIT)

    def _unsettled(self) -> int:
        return self.posted - self.delivered - self.dropped

    def _post(self, message: bytes) -> None:
        with self._changed:
            if len(self._waiting) == self._waiting.maxlen:
                self.dropped += 1
                if self.dropped % 1000 == 1:
                    log.warning(
                        "%s is too far behind; events dropped: %d.", self._receiver.name, self.dropped
                    )
            self.posted += 1
            self._waiting.append(message)
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                message = self._waiting.popleft()
            arrived = self._send(message)
            with self._changed:
                self.delivered += arrived
                self.dropped += not arrived
                self._changed.notify_all()

    def _send(self, message: bytes) -> bool:
        wait, failures = FIRST_WAIT, 0
        while not self._closed:
            try:
                self._receiver.deliver(message)
            except Refused as error:
                self._complain(f"{self._receiver.name} refused an event ({error}): check its address.")
                return False
            except OSError as error:
                failures += isinstance(error, Failed)
                if failures >= MOST_FAILURES and self._waiting:
                    self._complain(
                        f"{self._receiver.name} keeps failing on an event ({error}): it is dropped."
                    )
                    return False
                self._complain(f"Cannot reach {self._receiver.name} ({error}); events wait for it.")
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, wait)
                wait = min(2 * wait, LONGEST_WAIT)
            else:
                self._complaint = ""
                return True
        return False

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint and not self._closed:
            log.warning(complaint)
        self._complaint = complaint
